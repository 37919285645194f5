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

constexpr std::array guards{Guard{"makes_up_for_mask", makesUpForMask}};
} // namespace

const Guard& guardNamed(std::string_view name)
{
    const auto* found = std::ranges::find(guards, name, &Guard::name);
    if (found == guards.end())
        throw Error(cat("there is no guard named ", name));
    return *found;
}
} // namespace graft
