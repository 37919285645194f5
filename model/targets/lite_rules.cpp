#include "model/targets/lite_rules.h"

#include "model/targets/einsum.h"
#include "model/targets/loop_forms.h"

namespace graft {
std::optional<Obstacle> LiteRules::obstacleAt(OpId id)
{
    const Op& op = m_view.graph.op(id);
    if (op.type == "Atan2" && op.dataInputs().size() == 2 &&
        !compatible(m_view.shapeOf(op.inputs[0]), m_view.shapeOf(op.inputs[1])))
        return Obstacle{id, "broadcasts, which TensorFlow Lite's Atan2 does not",
                        Cure::rewriting(m_view.graph, id, "Atan2(Mul(a, OnesLike(b)), Mul(b, OnesLike(a)))")};
    if (op.is({"Sum", "Mean"}) && op.dataInputs().size() == 2 && m_view.rankOf(op.inputs[0]) == 0)
        return Obstacle{id, "reduces a scalar, which TensorFlow Lite refuses",
                        Cure::rewriting(m_view.graph, id, "Identity(a)")};
    if (op.type.starts_with("UnsortedSegment") && op.dataInputs().size() == 3 && m_view.rankOf(op.inputs[1]) == 0)
        return Obstacle{id, "has a scalar for its segments, which TensorFlow Lite refuses"};
    if (isExit(op) && std::ranges::count(m_view.outputs(), id, &Tensor::op) > 0)
        return Obstacle{id, "is an output, and loses its name when TensorFlow Lite rebuilds the loop",
                        Cure::rewriting(m_view.graph, id, "Identity(Exit(a))")};
    if (op.type != "Einsum")
        return openListShape(m_view, id);
    const auto hasTwoOpenSizes = [&](Tensor input) {
        return std::ranges::count(m_view.shapeOf(input).value_or(Dims()), unknownDim) > 1;
    };
    if (isPlainEinsum(op) && std::ranges::none_of(op.dataInputs(), hasTwoOpenSizes))
        return std::nullopt;
    return Obstacle{id, "has an equation or open sizes that TensorFlow Lite refuses", einsumAsProduct(m_view, id)};
}
} // namespace graft
