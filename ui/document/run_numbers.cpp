#include "ui/document/run_numbers.h"

#include "model/base/text.h"
#include "model/state/signature_view.h"

namespace graft {
namespace {
/// The op itself, and the same in the view if that draws its function in place.
std::vector<OpInModel> placesOf(const SignatureView& view, const OpInModel& op)
{
    const OpId shown = op.function.empty() ? noOp : view.idOf(op.function, op.op);
    if (shown == noOp)
        return {op};
    return {op, {{}, shown}};
}
} // namespace

RunNumbers::RunNumbers(RunResult run, const SignatureView& view) : result(std::move(run))
{
    const auto weightOf = [](const Figures& figures) {
        return std::pair(!figures.isFinite(), std::fmax(0, std::fmax(-figures.min, figures.max)));
    };
    for (const std::vector<ObservedTensor>* list : {&result.tensors, &result.arguments}) {
        for (const auto& [place, figures, held] : *list) {
            for (const auto& [function, op] : placesOf(view, {place.function, place.tensor.op})) {
                GraphNumbers& numbers = byFunction[function];
                const Tensor tensor{op, place.tensor.port};
                const auto [known, isNew] = numbers.figures.emplace(tensor, figures);
                if (isNew || weightOf(known->second) < weightOf(figures)) {
                    known->second = figures;
                    numbers.values[tensor] = held;
                }
            }
        }
    }
    for (const OpTime& time : result.times)
        for (const auto& [function, op] : placesOf(view, time.op))
            byFunction[function].microseconds[op] = time.microseconds + time.microsecondsInCalls;
}

const GraphNumbers& RunNumbers::in(const std::string& function) const
{
    static const GraphNumbers none;
    const auto found = byFunction.find(function);
    return found == byFunction.end() ? none : found->second;
}

Verdict::Verdict(Comparison found, const Model& baseline, const Model& model, const SignatureView& view)
    : comparison(std::move(found))
    , text(toQt(verdictOf(comparison, baseline, model)))
{
    for (const auto& [place, difference] : comparison.tensors) {
        for (const auto& [function, op] : placesOf(view, {place.function, place.tensor.op})) {
            double& largest = differences[function][op];
            largest = std::max(largest, difference.value_or(INFINITY));
        }
    }
}
} // namespace graft
