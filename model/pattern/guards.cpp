#include "model/pattern/guards.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <array>
#include <cmath>
#include <set>

namespace graft {
namespace {
/// The tensors other than constants from which a rate is worked out.
std::set<Tensor> sourcesOfRate(Subject& subject, Tensor rate)
{
    std::set<Tensor> sources;
    std::set<Tensor> seen;
    for (std::vector<Tensor> pending{rate}; !pending.empty();) {
        const Tensor tensor = pending.back();
        pending.pop_back();
        const Op& op = subject.op(tensor.op);
        const std::span<const Tensor> inputs = subject.inputs(tensor.op);
        if (isConst(op) || !seen.insert(tensor).second)
            continue;
        if (inputs.empty() || !op.is({"Sub", "RealDiv", "Div", "Reciprocal", "Cast", "Identity", "Switch", "Enter"}))
            sources.insert(tensor);
        else
            pending.insert(pending.end(), inputs.begin(), isSwitch(op) ? inputs.begin() + 1 : inputs.end());
    }
    return sources;
}

/// The op that scales, its operand, the op that draws a mask, and that one's limit: whether the scale makes up for the
/// share that is dropped. Any other scale belongs to the model.
bool makesUpForMask(Subject& subject, std::span<const Tensor> tensors)
{
    const Array* operand = subject.constant(tensors[1]);
    const Array* limit = subject.constant(tensors[3]);
    if (!operand || !limit)
        return sourcesOfRate(subject, tensors[1]) == sourcesOfRate(subject, tensors[3]);
    if (operand->size() != 1 || limit->size() != 1)
        return false;
    const auto typeBehindIdentities = [&](Tensor tensor) {
        while (subject.op(tensor.op).has(Trait::PassesInputs))
            tensor = subject.inputs(tensor.op)[tensor.port];
        return subject.op(tensor.op).type;
    };
    const double kept =
        typeBehindIdentities(tensors[2]).starts_with("Greater") ? 1 - limit->at<double>(0) : limit->at<double>(0);
    const double factor =
        typeBehindIdentities(tensors[0]) == "Mul" ? operand->at<double>(0) : 1 / operand->at<double>(0);
    return std::abs(factor * kept - 1) < (elementSize(operand->dtype()) < 4 ? 3e-2 : 1e-3);
}

bool areScalars(Subject& subject, std::span<const Tensor> tensors)
{
    return std::ranges::all_of(tensors, [&](Tensor tensor) {
        const Array* value = subject.constant(tensor);
        return value && value->size() == 1 && value->rank() <= 1;
    });
}

bool areNotScalars(Subject& subject, std::span<const Tensor> tensors)
{
    return !areScalars(subject, tensors);
}

bool isAtMostOne(Subject& subject, std::span<const Tensor> tensors)
{
    return areScalars(subject, tensors) && subject.constant(tensors[0])->at<double>(0) <= 1;
}

constexpr std::array guards{Guard{"is_at_most_one", isAtMostOne}, Guard{"makes_up_for_mask", makesUpForMask},
                            Guard{"are_scalars", areScalars}, Guard{"are_not_scalars", areNotScalars}};
} // namespace

Pattern readGuarded(std::string_view text, const std::function<Pattern(std::string_view)>& parse)
{
    constexpr std::string_view separator = " if ";
    const std::size_t end = text.find(separator);
    Pattern pattern = parse(text.substr(0, end));
    if (end == std::string_view::npos)
        return pattern;
    const std::string_view call = text.substr(end + separator.size());
    const std::size_t open = call.find('(');
    pattern.guard = std::ranges::find(guards, call.substr(0, open), &Guard::name);
    if (pattern.guard == guards.end())
        throw Error(cat("there is no guard ", call));
    for (const std::string& name : split(call.substr(open + 1, call.size() - open - 2), ','))
        pattern.guarded.push_back(
            static_cast<int>(std::ranges::find(pattern.names, trimmed(name)) - pattern.names.begin()));
    return pattern;
}
} // namespace graft
