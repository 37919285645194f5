#include "model/run/comparison.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/run/figures.h"

#include <cmath>

namespace graft {
Difference Comparison::largest() const
{
    Difference largest = 0;
    for (const OutputDifference& output : outputs)
        largest = worseOf(largest, output.difference);
    return largest;
}

std::string verdictOf(const Comparison& comparison, const Model& first, const Model& second)
{
    const auto start = [&](const Model& model) {
        const std::optional<OpInModel>& op = comparison.firstDifference;
        return op ? ", starting at " + opName(model.graph(op->function), op->op) : "";
    };
    const std::string culprits = listSome(comparison.culprits, 3);
    switch (comparison.outcome) {
    case Comparison::Outcome::Equal: return cat("Outputs unchanged (", briefNumber(*comparison.largest(), 1), ')');
    case Comparison::Outcome::Different:
        return cat("Outputs differ", comparison.occasion.empty() ? "" : " for ", comparison.occasion, start(second));
    case Comparison::Outcome::Unsteady: return "The model differs from itself between runs" + start(first);
    case Comparison::Outcome::NoEvidence:
        return cat("No evidence: made-up inputs left ", culprits, " empty, not finite or always the same");
    case Comparison::Outcome::Unpaired: return cat("Not compared: no input of the other model fits ", culprits);
    }
    return {};
}

std::optional<Remedy> remedyFor(const Comparison& comparison)
{
    switch (comparison.outcome) {
    case Comparison::Outcome::Unsteady:
        return Remedy{"remove what is random, such as dropout, with", {"for-inference"}, Remedy::Kind::Step};
    case Comparison::Outcome::NoEvidence: return Remedy{"give real inputs with", {"--feed", "--samples"}};
    case Comparison::Outcome::Unpaired: return Remedy{"to ask only that it runs, give inf for", {"--tolerance"}};
    default: return std::nullopt;
    }
}

std::string samplesText(const Comparison& comparison)
{
    if (comparison.samples == 0)
        return {};
    std::string text =
        cat("Of ", counted(comparison.samples, "sample"), ", the worst is ", baseName(comparison.worstSample), '.');
    const auto scores = std::ranges::find_if(comparison.outputs,
                                             [](const OutputDifference& each) { return each.agreement.has_value(); });
    if (scores != comparison.outputs.end())
        text += cat(" The top class of ", scores->name, " agrees for ",
                    std::floor(1000 * *scores->agreement + 1e-6) / 10, "% of them.");
    return text;
}
} // namespace graft
