#include "model/targets/lite_rules.h"

#include "model/pattern/terms.h"
#include "model/targets/einsum.h"
#include "model/targets/equivalents.h"
#include "model/targets/loop_forms.h"

namespace graft {
namespace {
bool hasTwoOpenSizes(const Shape& shape)
{
    return std::ranges::count(shape.value_or(Dims()), unknownDim) > 1;
}

/// The converter would add the axes by a Reshape, which can leave only one size open.
std::optional<Obstacle> newAxesAmongOpenSizes(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const std::int64_t added = op.attr("new_axis_mask").i();
    if (added == 0 || op.dataInputs().size() != 4 || !hasTwoOpenSizes(view.shapeOf(op.inputs[0])))
        return std::nullopt;
    Obstacle obstacle{.op = id, .reason = "adds axes to a tensor of several open sizes, which TensorFlow Lite refuses"};
    const Dims strides = view.integersOf(op.inputs[3]);
    const std::int64_t ellipsis = op.attr("ellipsis_mask").i();
    const std::int64_t whole = added | ellipsis | (op.attr("begin_mask").i() & op.attr("end_mask").i());
    const auto count = static_cast<int>(strides.size());
    if (count == 0 || count > 32 || strides != Dims(count, 1) || op.attr("shrink_axis_mask").i() != 0 ||
        whole != (std::int64_t{1} << count) - 1) {
        obstacle.remedy = Remedy{"fix the input's sizes with", {"set-shape"}, Remedy::Kind::Step};
        return obstacle;
    }
    // Those before an ellipsis count from the start, and the others from the end.
    Term expanded = boundTerm(0);
    int axis = 0;
    for (; axis < count && (ellipsis >> axis & 1) == 0; ++axis)
        if ((added >> axis & 1) != 0)
            expanded = opTerm("ExpandDims", {std::move(expanded), numberTerm(axis)});
    for (int last = count - 1; last > axis; --last)
        if ((added >> last & 1) != 0)
            expanded = opTerm("ExpandDims", {std::move(expanded), numberTerm(last - count)});
    obstacle.cure = Cure::rewriting(view.graph, id, std::move(expanded));
    return obstacle;
}
} // namespace

std::optional<Obstacle> LiteRules::obstacleAt(OpId id)
{
    const Op& op = m_view.graph.op(id);
    if (op.type == "Atan2" && op.dataInputs().size() == 2 &&
        !compatible(m_view.shapeOf(op.inputs[0]), m_view.shapeOf(op.inputs[1])))
        return Obstacle{id, "broadcasts, which TensorFlow Lite's Atan2 does not",
                        Cure::rewriting(m_view.graph, id, "Atan2(Mul(a, OnesLike(b)), Mul(b, OnesLike(a)))")};
    if (op.is({"Sum", "Mean"}) && op.dataInputs().size() == 2 &&
        (m_view.rankOf(op.inputs[0]) == 0 || elementCount(m_view.shapeOf(op.inputs[1])) == 0))
        return Obstacle{id, "reduces a scalar, which TensorFlow Lite refuses",
                        Cure::rewriting(m_view.graph, id, "Identity(a)")};
    if (op.is({"SpaceToBatchND", "BatchToSpaceND"}) && op.dataInputs().size() == 3 &&
        elementCount(m_view.shapeOf(op.inputs[1])) == m_view.rankOf(op.inputs[0]) - 1)
        return Obstacle{id, "has a block size for the last axis too, which TensorFlow Lite refuses"};
    if (op.type.starts_with("UnsortedSegment") && op.dataInputs().size() == 3 && m_view.rankOf(op.inputs[1]) < 1)
        return Obstacle{id, "may have a scalar for its segments, which TensorFlow Lite refuses"};
    if (isExit(op) && std::ranges::count(m_view.outputs(), id, &Tensor::op) > 0)
        return Obstacle{id, "is an output, and loses its name when TensorFlow Lite rebuilds the loop",
                        Cure::rewriting(m_view.graph, id, "Identity(Exit(a))")};
    const auto isOpen = [&](Tensor input) { return !elementCount(m_view.shapeOf(input)); };
    if (op.type == "ShapeN" && std::ranges::any_of(op.dataInputs(), isOpen))
        return Obstacle{id, "gives open sizes, which TensorFlow Lite's converter does not", equivalentOf(m_view, id)};
    if (op.type == "StridedSlice")
        return newAxesAmongOpenSizes(m_view, id);
    if (op.type != "Einsum")
        return openListShape(m_view, id);
    if (isPlainEinsum(op) &&
        std::ranges::none_of(op.dataInputs(), [&](Tensor input) { return hasTwoOpenSizes(m_view.shapeOf(input)); }))
        return std::nullopt;
    return Obstacle{id, "has an equation or open sizes that TensorFlow Lite refuses", einsumAsProduct(m_view, id)};
}
} // namespace graft
