#include "model/steps/simplify/fold_constants.h"

#include "model/eval/packed_weights.h"
#include "model/graph/ports.h"
#include "model/shapes/kernel_values.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
struct FoldedOutput {
    int port = 0;
    Array value;
    bool isRepeated = false;
};

/// The op must not go, because a later output of it is fetched by name.
bool mustStay(const WorkGraph& graph, OpId id)
{
    return graph.protection().keptWithPorts.contains(id) && outputCount(graph.op(id)) != 1;
}

/// The first output too, if the op can turn into it.
std::set<int> portsToFold(const WorkGraph& graph, OpId id)
{
    std::set<int> ports;
    for (const Use& use : graph.readers(id))
        ports.insert(use.port);
    if (!mustStay(graph, id) && (graph.isNamed(id) || ports.empty()))
        ports.insert(0);
    return ports;
}

/// `isWhole` says that these are all the outputs that are needed.
void putConstants(WorkGraph& graph, OpId id, const std::vector<FoldedOutput>& outputs, bool isWhole)
{
    const std::vector<Tensor> inputs = graph.inputs(id);
    const bool inPlace = isWhole && !mustStay(graph, id) && outputs[0].port == 0;
    std::vector<std::pair<Tensor, Tensor>> moves;
    for (const FoldedOutput& output : std::span(outputs).subspan(inPlace ? 1 : 0)) {
        const Tensor constant = graph.addConstant(id, "folded", output.value, output.isRepeated);
        graph.inheritWaits(constant.op, id);
        for (const Tensor input : inputs)
            graph.dependOn(constant.op, input);
        graph.judge(constant.op);
        moves.emplace_back(Tensor{id, output.port}, constant);
    }
    if (inPlace) {
        for (const Tensor input : inputs)
            graph.dependOn(id, input);
        graph.replace(id, makeConst({}, outputs[0].value.toProto(outputs[0].isRepeated)));
    }
    for (const auto& [from, to] : moves)
        graph.redirect(from, to);
}

/// The bytes that the file would lose if each reader of the op's inputs were folded, as far as they are this op's.
std::int64_t shareOfInputs(const WorkGraph& graph, OpId id)
{
    std::int64_t share = 0;
    for (const Tensor input : graph.inputs(id))
        share += graph.op(input.op).attr("value").ByteSizeLong() /
                 (graph.readers(input.op).size() + (graph.isNamed(input.op) ? 1 : 0));
    // Packed weights are meant to be unpacked.
    constexpr int mostWidening = 4;
    if (graph.op(id).is({"Dequantize", "Cast"}))
        share *=
            std::clamp(elementSize(graph.dtype({id, 0})) / std::max(1, elementSize(graph.dtype(graph.inputs(id)[0]))),
                       1, mostWidening);
    return share;
}

bool dropPassedAssert(WorkGraph& graph, OpId id)
{
    const Array* condition = graph.constant(graph.inputs(id)[0]);
    if (!condition || condition->rank() != 0 || !condition->isAll(1))
        return false;
    for (const Tensor input : graph.inputs(id))
        graph.dependOn(id, input);
    graph.replace(id, makeOp({}, "NoOp"));
    return true;
}

bool foldReshapeTarget(WorkGraph& graph, OpId id)
{
    const Tensor old = graph.inputs(id)[1];
    const std::optional<Array> target = reshapeTargetFor(graph.shape({id, 0}), graph.dtype(old));
    // A target that is known in full is a matter of constants.
    if (!target || isConst(graph.op(old.op)) || graph.fact(old).isConstant())
        return false;
    const Tensor constant = graph.addConstant(id, "shape", *target);
    graph.dependOn(id, old);
    graph.setInput(id, 1, constant);
    return true;
}

bool foldLikeOp(WorkGraph& graph, OpId id)
{
    constexpr std::int64_t mostWrittenOut = 1024;
    const Tensor model = graph.inputs(id)[0];
    const Shape& shape = graph.shape(model);
    const DType type = baseType(graph.dtype({id, 0}));
    if (!shape || extentOf(*shape).value_or(INT64_MAX) > mostEvaluatedElements || !Array::canHold(type) ||
        isConst(graph.op(model.op)))
        return false;
    const std::optional<Arrays> filled = evaluate(graph.op(id), std::array{Array(type, *shape)});
    if (filled)
        putConstants(graph, id, {{0, filled->front(), filled->front().size() > mostWrittenOut}}, true);
    return filled.has_value();
}
} // namespace

std::optional<Array> reshapeTargetFor(const Shape& shape, DType type)
{
    if (!shape || std::ranges::count(*shape, unknownDim) > 1 || (type != tf::DT_INT32 && type != tf::DT_INT64) ||
        std::ranges::any_of(*shape, [](std::int64_t size) { return size == 0 || size > INT32_MAX; }))
        return std::nullopt;
    Array target(type, {std::ssize(*shape)});
    for (std::int64_t axis = 0; axis < target.size(); ++axis)
        target.set(axis, (*shape)[axis]);
    return target;
}

bool unpacksWeights(const WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (graph.inputs(id).empty() ||
        (op.type != "Dequantize" && (op.type != "Cast" || op.attr("SrcT").type() != tf::DT_HALF)))
        return false;
    const Op& stored = graph.op(graph.inputs(id)[0].op);
    return isConst(stored) && elementCount(storedShape(stored, 0, 0)) >= fewestCompressed;
}

bool foldConstants(WorkGraph& graph, OpId id, std::int64_t slack)
{
    const Op& op = graph.op(id);
    if (op.type == "Assert")
        return dropPassedAssert(graph, id);
    const auto isConstant = [&](Tensor input) { return isConst(graph.op(input.op)); };
    if (!hasKernel(op) || graph.inputs(id).empty() || !std::ranges::all_of(graph.inputs(id), isConstant))
        return false;
    const std::set<int> ports = portsToFold(graph, id);
    const std::int64_t allowance = shareOfInputs(graph, id) + slack;
    if (ports.empty() || elementCount(graph.shape({id, 0})).value_or(0) > std::max(mostEvaluatedElements, allowance))
        return false;
    Arrays inputs;
    for (const Tensor input : graph.inputs(id)) {
        if (!graph.constant(input))
            return false;
        inputs.push_back(*graph.constant(input));
    }
    const std::optional<Arrays> results = evaluate(op, inputs);
    if (!results || *ports.rbegin() >= std::ssize(*results))
        return false;

    std::vector<FoldedOutput> outputs;
    std::int64_t bytes = 0;
    for (const int port : ports) {
        const Array& value = (*results)[port];
        // Not every runtime reads a repeated element, so it is the last resort.
        const bool isRepeated = bytes + value.byteSize() > allowance && value.isUniform();
        bytes += isRepeated ? value.byteSize() / value.size() : value.byteSize();
        outputs.push_back({port, value, isRepeated});
    }
    if (bytes > allowance)
        return false;
    putConstants(graph, id, outputs, true);
    return true;
}

bool foldShapes(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (op.is({"ZerosLike", "OnesLike"}))
        return foldLikeOp(graph, id);
    const auto isPartlyKnown = [&](Tensor input) {
        return !graph.fact(input).isConstant() && !isConst(graph.op(input.op));
    };
    const bool measures = op.has(Trait::MeasuresInput) || op.type == "ShapeN";
    const bool followsFromSizes = measures || (isPure(op) && std::ranges::any_of(graph.inputs(id), isPartlyKnown));
    const std::set<int> ports = followsFromSizes ? portsToFold(graph, id) : std::set<int>();
    std::vector<FoldedOutput> outputs;
    for (const int port : ports) {
        const DType type = graph.dtype({id, port});
        if (const std::optional<Array> value =
                type == tf::DT_FLOAT || type == tf::DT_DOUBLE ? std::nullopt : arrayOf(graph.fact({id, port}), type))
            outputs.push_back({port, *value});
    }
    if (outputs.empty())
        return op.type == "Reshape" && foldReshapeTarget(graph, id);
    const bool isWhole = outputs.size() == ports.size();
    if (!isWhole)
        std::erase_if(outputs, [&](const FoldedOutput& output) { return !graph.isRead({id, output.port}); });
    if (!outputs.empty())
        putConstants(graph, id, outputs, isWhole);
    return !outputs.empty();
}
} // namespace graft
