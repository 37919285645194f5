#include "ui/document/run_numbers.h"

#include "model/base/text.h"

namespace graft {
RunNumbers::RunNumbers(RunResult run) : result(std::move(run))
{
    const auto weightOf = [](const Figures& figures) {
        return std::pair(!figures.isFinite(), std::fmax(0, std::fmax(-figures.min, figures.max)));
    };
    for (const std::vector<ObservedTensor>* list : {&result.tensors, &result.arguments}) {
        for (const auto& [place, figures, held] : *list) {
            GraphNumbers& numbers = byFunction[place.function];
            const auto [known, isNew] = numbers.figures.emplace(place.tensor, figures);
            if (isNew || weightOf(known->second) < weightOf(figures)) {
                known->second = figures;
                numbers.values[place.tensor] = held;
            }
        }
    }
    for (const OpTime& time : result.times)
        byFunction[time.op.function].microseconds[time.op.op] = time.microseconds + time.microsecondsInCalls;
}

const GraphNumbers& RunNumbers::in(const std::string& function) const
{
    static const GraphNumbers none;
    const auto found = byFunction.find(function);
    return found == byFunction.end() ? none : found->second;
}

Verdict::Verdict(Comparison found, const Model& baseline, const Model& model)
    : comparison(std::move(found))
    , text(toQt(verdictOf(comparison, baseline, model)))
{
    for (const auto& [place, difference] : comparison.tensors) {
        double& largest = differences[place.function][place.tensor.op];
        largest = std::max(largest, difference.value_or(INFINITY));
    }
}
} // namespace graft
