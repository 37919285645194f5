#include "model/steps/simplify/no_effect.h"

#include "model/graph/ports.h"
#include "model/shapes/broadcasting.h"

namespace graft {
namespace {
std::optional<Tensor> besideNeutral(WorkGraph& graph, OpId id, double neutral)
{
    const std::vector<Tensor>& inputs = graph.inputs(id);
    const Op& op = graph.op(id);
    for (int slot = 1; slot >= (isCommutative(op) ? 0 : 1); --slot) {
        const Array* value = graph.constant(inputs[slot]);
        const Tensor other = inputs[1 - slot];
        if (value && value->isAll(neutral) &&
            (op.type == "BiasAdd" || broadcastsInto(value->dims(), graph.shape(other))))
            return other;
    }
    return std::nullopt;
}

/// A reshaping op keeps the number of elements, so one size may be open.
bool keepsShape(const Shape& before, const Shape& after)
{
    return before && before == after &&
           (elementCount(before) ||
            (std::ranges::count(*before, unknownDim) == 1 && std::ranges::count(*before, 0) == 0));
}

bool isOwnShape(const WorkGraph& graph, Tensor shape, Tensor of)
{
    return graph.op(shape.op).type == "Shape" && graph.isOpen(shape.op) && graph.inputs(shape.op)[0] == of;
}

bool isInOrder(const Array& axes)
{
    for (std::int64_t axis = 0; axes.kind() == ElementKind::Signed && axis < axes.size(); ++axis)
        if (axes.at<std::int64_t>(axis) != axis)
            return false;
    return axes.kind() == ElementKind::Signed;
}

bool slicesWhole(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const std::vector<Tensor>& inputs = graph.inputs(id);
    const Shape& shape = graph.shape(inputs[0]);
    const Array* last = graph.constant(inputs.back());
    if (!last || !shape || last->rank() != 1 || last->kind() != ElementKind::Signed)
        return false;
    if (op.type == "StridedSlice") {
        const std::int64_t open = (op.attr("begin_mask").i() & op.attr("end_mask").i()) | op.attr("ellipsis_mask").i();
        const bool takesAll = last->size() <= std::min<std::int64_t>(std::ssize(*shape), 31) &&
                              (~open & ((1LL << last->size()) - 1)) == 0;
        return last->isAll(1) && op.attr("new_axis_mask").i() == 0 && op.attr("shrink_axis_mask").i() == 0 &&
               (takesAll || (elementCount(shape) && shape == graph.shape({id, 0})));
    }
    const Array* begin = graph.constant(inputs[1]);
    bool takesAll = begin && begin->isAll(0) && last->size() == std::ssize(*shape);
    for (std::int64_t axis = 0; takesAll && axis < last->size(); ++axis)
        takesAll = last->at<std::int64_t>(axis) == -1 || last->at<std::int64_t>(axis) == (*shape)[axis];
    return takesAll;
}

bool givesFirstInput(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const std::vector<Tensor>& inputs = graph.inputs(id);
    const Shape& before = graph.shape(inputs[0]);
    const Shape& after = graph.shape({id, 0});
    if (op.is({"Reshape", "Squeeze"}))
        return keepsShape(before, after) || (inputs.size() == 2 && isOwnShape(graph, inputs[1], inputs[0]));
    if (op.type == "BroadcastTo")
        return (elementCount(before) && before == after) || isOwnShape(graph, inputs[1], inputs[0]);
    if (op.type == "Cast")
        return op.attr("SrcT").type() == op.attr("DstT").type();
    if (op.type == "EnsureShape") {
        const Shape wanted = shapeFromProto(op.attr("shape").shape());
        return !wanted || (before && eitherShape(before, wanted) == wanted);
    }
    if (op.is({"Slice", "StridedSlice"}))
        return slicesWhole(graph, id);
    if (op.is({"AddN", "ConcatV2", "SplitV"}))
        return op.attr(op.type == "SplitV" ? "num_split" : "N").i() == 1;
    if (!op.is({"Transpose", "Tile", "Pad", "PadV2", "MirrorPad", "ReverseV2", "Sum", "Prod", "Mean", "Max", "Min",
                "All", "Any"}))
        return false;
    const Array* second = graph.constant(inputs[1]);
    if (!second || !after)
        return false;
    return op.type == "Transpose" ? isInOrder(*second)
           : op.type == "Tile"    ? second->isAll(1)
           : op.has(Trait::Pad)   ? second->isAll(0)
                                  : second->size() == 0;
}
} // namespace

std::optional<Tensor> unchangedInput(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (graph.inputs(id).empty() || graph.dtype({id, 0}) == tf::DT_INVALID)
        return std::nullopt;
    if (op.is({"Add", "AddV2", "Sub", "BiasAdd", "LogicalOr"}))
        return besideNeutral(graph, id, 0);
    if (op.is({"Mul", "RealDiv", "Div", "Pow", "LogicalAnd"}) ||
        (op.type == "FloorDiv" && elementKind(graph.dtype({id, 0})) != ElementKind::Real))
        return besideNeutral(graph, id, 1);
    if (op.type == "Split" && outputCount(op) == 1)
        return graph.inputs(id)[1];
    return givesFirstInput(graph, id) ? std::optional(graph.inputs(id)[0]) : std::nullopt;
}
} // namespace graft
