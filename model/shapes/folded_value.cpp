#include "model/shapes/folded_value.h"

#include "model/eval/constant_folder.h"
#include "model/graph/op_set.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
/// What a Shape, a Size or a Rank gives, if its input's shape says so.
std::optional<Array> measuredValue(const Op& op, const Shapes& shapes)
{
    if (!op.has(Trait::MeasuresInput) || op.dataInputs().size() != 1)
        return std::nullopt;
    const Shape& shape = shapes.of(op.inputs[0]);
    const DType type = outputType(op, 0);
    if (!shape || (op.type != "Rank" && !elementCount(shape)) || (type != tf::DT_INT32 && type != tf::DT_INT64))
        return std::nullopt;
    const Dims numbers =
        op.type == "Shape" ? *shape : Dims{op.type == "Rank" ? std::ssize(*shape) : *elementCount(shape)};
    Array value(type, op.type == "Shape" ? Dims{std::ssize(numbers)} : Dims());
    for (std::int64_t index = 0; index < value.size(); ++index)
        value.set(index, numbers[index]);
    return value;
}
} // namespace

std::optional<Array> foldedValue(const Graph& graph, const Shapes& shapes, Tensor tensor)
{
    constexpr std::int64_t mostElements = 1 << 24;
    ConstantFolder folder(graph, mostElements, [&](OpId id) { return measuredValue(graph.op(id), shapes); });
    const Array* value = folder.valueOf(tensor);
    return value ? std::optional(*value) : std::nullopt;
}

bool mayFold(const Graph& graph, const Shapes& shapes, OpId id)
{
    OpSet seen;
    for (std::vector<OpId> pending{id}; !pending.empty();) {
        const OpId at = pending.back();
        pending.pop_back();
        const Op& op = graph.op(at);
        if (!seen.insert(at) || isConst(op) || measuredValue(op, shapes))
            continue;
        const std::vector<Tensor> operands = operandsOfValue(op);
        if (operands.empty())
            return false;
        std::ranges::transform(operands, std::back_inserter(pending), &Tensor::op);
    }
    return true;
}
} // namespace graft
