#include "model/steps/simplify/layout_chains.h"

#include "model/graph/ports.h"
#include "model/steps/simplify/fold_constants.h"

namespace graft {
namespace {
/// The op reads what its producer read first, and runs after all that the producer did.
void skipProducer(WorkGraph& graph, OpId id)
{
    const OpId producer = graph.inputs(id)[0].op;
    const std::vector<Tensor> inputs = graph.inputs(producer);
    graph.inheritWaits(id, producer);
    for (const Tensor other : std::span(inputs).subspan(1))
        graph.dependOn(id, other);
    graph.setInput(id, 0, inputs[0]);
}

bool joinReshapes(WorkGraph& graph, OpId id, OpId producer)
{
    if (graph.op(id).type != "Reshape") {
        const std::optional<Array> target = reshapeTargetFor(graph.shape({id, 0}), tf::DT_INT32);
        const bool isUndone = graph.shape({id, 0}) == graph.shape(graph.inputs(producer)[0]);
        if (!target || (!graph.isPrivate(producer) && !isUndone))
            return false;
        Op reshape = makeOp({}, "Reshape", {graph.inputs(id)[0], graph.addConstant(id, "shape", *target)});
        reshape.attrs.set("T", graph.op(id).attr("T"));
        reshape.attrs.set("Tshape", typeAttr(tf::DT_INT32));
        for (const Tensor other : std::span(graph.inputs(id)).subspan(1))
            graph.dependOn(id, other);
        graph.replace(id, std::move(reshape));
    }
    skipProducer(graph, id);
    return true;
}

bool joinTransposes(WorkGraph& graph, OpId id, OpId producer)
{
    const Array* first = graph.constant(graph.inputs(producer)[1]);
    const Array* second = graph.constant(graph.inputs(id)[1]);
    if (!first || !second || !graph.shape({id, 0}) || first->rank() != 1 || first->dims() != second->dims())
        return false;
    Array order(second->dtype(), second->dims());
    bool isUndone = true;
    for (std::int64_t axis = 0; axis < order.size(); ++axis) {
        const auto middle = second->at<std::int64_t>(axis);
        if (middle < 0 || middle >= order.size())
            return false;
        order.set(axis, first->at<std::int64_t>(middle));
        isUndone = isUndone && order.at<std::int64_t>(axis) == axis;
    }
    if (!isUndone && !graph.isPrivate(producer))
        return false;
    graph.setConstant(id, 1, order);
    skipProducer(graph, id);
    return true;
}

/// Whether the second dtype has every value of the first.
bool holdsAllOf(DType from, DType to)
{
    const ElementKind kind = elementKind(from);
    const bool isWider = elementSize(to) > elementSize(from);
    if (!Array::canHold(from) || !Array::canHold(to) || isQuantised(from) || isQuantised(to) ||
        kind > ElementKind::Real)
        return false;
    if (elementKind(to) == ElementKind::Real)
        return kind == ElementKind::Bool || isWider;
    return kind == ElementKind::Bool ? elementKind(to) <= ElementKind::Real
                                     : isWider && (elementKind(to) == kind || (kind == ElementKind::Unsigned &&
                                                                               elementKind(to) == ElementKind::Signed));
}

bool joinCasts(WorkGraph& graph, OpId id, OpId producer)
{
    const DType from = graph.op(producer).attr("SrcT").type();
    const DType middle = graph.op(id).attr("SrcT").type();
    const DType to = graph.op(id).attr("DstT").type();
    // From a float to an integer that is too small is not what it is from an integer.
    const bool changesRules = elementKind(from) != ElementKind::Real && elementKind(middle) == ElementKind::Real &&
                              elementKind(to) != ElementKind::Real && to != from;
    if (!holdsAllOf(from, middle) || changesRules || graph.op(id).attr("Truncate").b() ||
        (to != from && !graph.isPrivate(producer)))
        return false;
    graph.edit(id).attrs.set("SrcT", typeAttr(from));
    skipProducer(graph, id);
    return true;
}

std::optional<std::int64_t> axisOf(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const Shape& shape = graph.shape(op.type == "Unpack" ? graph.inputs(id)[0] : Tensor{id, 0});
    std::int64_t axis = op.attr("axis").i();
    if (!op.is({"Pack", "Unpack"})) {
        const Array* given = graph.constant(op.type == "Split" ? graph.inputs(id)[0] : graph.inputs(id).back());
        if (!given || given->size() != 1 || given->kind() != ElementKind::Signed)
            return std::nullopt;
        axis = given->at<std::int64_t>(0);
    }
    return axis < 0 && shape ? axis + std::ssize(*shape) : axis;
}

/// All the pieces of a tensor, joined again in their order.
bool undoSplit(WorkGraph& graph, OpId id, OpId producer)
{
    const int count = graph.op(id).attr("N").i();
    for (int port = 0; port < count; ++port)
        if (graph.inputs(id)[port] != Tensor{producer, port})
            return false;
    if (outputCount(graph.op(producer)) != count || !axisOf(graph, id) || axisOf(graph, id) != axisOf(graph, producer))
        return false;
    const Tensor whole = graph.inputs(producer)[graph.op(producer).type == "Split" ? 1 : 0];
    graph.inheritWaits(id, producer);
    for (const Tensor other : graph.inputs(producer))
        if (other != whole)
            graph.dependOn(id, other);
    for (const Tensor other : std::span(graph.inputs(id)).subspan(count))
        graph.dependOn(id, other);
    graph.replace(id, makeIdentity({}, whole, graph.dtype({id, 0})));
    return true;
}

bool flattenConcat(WorkGraph& graph, OpId id)
{
    // In a long chain, each link would copy all the inputs before it.
    constexpr std::size_t mostInnerInputs = 256;
    const std::optional<std::int64_t> axis = axisOf(graph, id);
    const std::vector<Tensor> old = graph.inputs(id);
    std::vector<Tensor> inputs;
    for (const Tensor input : old) {
        if (!axis || graph.op(input.op).type != "ConcatV2" || !graph.isPrivate(input.op) ||
            axisOf(graph, input.op) != axis || graph.inputs(input.op).size() > mostInnerInputs || input == old.back()) {
            inputs.push_back(input);
            continue;
        }
        const std::vector<Tensor>& inner = graph.inputs(input.op);
        inputs.insert(inputs.end(), inner.begin(), inner.end() - 1);
        graph.inheritWaits(id, input.op);
        graph.dependOn(id, inner.back());
    }
    if (inputs == old)
        return false;
    graph.edit(id).attrs.set("N", intAttr(std::ssize(inputs) - 1));
    graph.setInputs(id, std::move(inputs));
    return true;
}

/// Keras pads by hand before a convolution with a stride, by just what `SAME` would.
bool absorbPadding(WorkGraph& graph, OpId id, OpId producer)
{
    const Op& op = graph.op(id);
    const Array* margins = graph.constant(graph.inputs(producer)[1]);
    const Shape& input = graph.shape(graph.inputs(producer)[0]);
    const Shape& filter = graph.shape(graph.inputs(id)[1]);
    const auto& strides = op.attr("strides").list().i();
    const auto& dilations = op.attr("dilations").list().i();
    if (op.attr("padding").s() != "VALID" || op.attr("data_format").s() != "NHWC" || !graph.isPrivate(producer) ||
        !margins || margins->dims() != Dims{4, 2} || !input || input->size() != 4 || !elementCount(filter) ||
        filter->size() != 4 || strides.size() != 4 || std::ranges::count(dilations, 1) != dilations.size())
        return false;
    for (int axis = 0; axis < 4; ++axis) {
        const std::int64_t window = axis == 1 || axis == 2 ? (*filter)[axis - 1] : 1;
        const std::int64_t size = (*input)[axis];
        if (strides[axis] < 1 || (strides[axis] > 1 && size <= 0))
            return false;
        const std::int64_t total =
            std::max<std::int64_t>(0, window - (strides[axis] == 1 ? 0 : (size - 1) % strides[axis]) - 1);
        if (margins->at<std::int64_t>(2 * axis) != total / 2 ||
            margins->at<std::int64_t>(2 * axis + 1) != total - total / 2)
            return false;
    }
    graph.edit(id).attrs.set("padding", stringAttr("SAME"));
    skipProducer(graph, id);
    return true;
}
} // namespace

bool shortenChain(WorkGraph& graph, OpId id)
{
    if (graph.inputs(id).empty())
        return false;
    const Op& op = graph.op(id);
    const OpId producer = graph.inputs(id)[0].op;
    const Op& before = graph.op(producer);
    if (op.type == "ConcatV2" && flattenConcat(graph, id))
        return true;
    if (!graph.isOpen(producer) || graph.inputs(producer).empty() || isRef(graph.dtype(graph.inputs(producer)[0])))
        return false;
    if (op.has(Trait::Reshapes) && before.has(Trait::Reshapes))
        return joinReshapes(graph, id, producer);
    if (op.type == "Transpose" && before.type == op.type)
        return joinTransposes(graph, id, producer);
    if (op.type == "Cast" && before.type == op.type)
        return joinCasts(graph, id, producer);
    if ((op.type == "Pack" && before.type == "Unpack") || (op.type == "ConcatV2" && before.is({"Split", "SplitV"})))
        return undoSplit(graph, id, producer);
    return op.is({"Conv2D", "DepthwiseConv2dNative"}) && before.type == "Pad" && absorbPadding(graph, id, producer);
}
} // namespace graft
