#include "model/onnx/lower_model.h"

#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/onnx/known_sizes.h"
#include "model/onnx/scope.h"
#include "model/onnx/spelling.h"
#include "model/walk/walk.h"

namespace graft::onnx {
namespace {
std::string nameOfEnd(const Graph& graph, const End& end)
{
    return end.key.empty() ? cat(graph.op(end.tensor.op).name, ':', end.tensor.port) : end.key;
}

Terminal terminalOf(std::string name, Wire wire, const Shape& shape, const Shape& sample, bool isInput)
{
    Terminal terminal{std::move(name), wire, {}};
    const Dims sizes = shape ? *shape : Dims(sample.value_or(Dims()).size(), unknownDim);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const bool isBatch =
            isInput ? axis == 0 : sample && sample->size() == sizes.size() && (*sample)[axis] == sampleBatch;
        if (sizes[axis] != unknownDim)
            terminal.sizes.emplace_back(sizes[axis]);
        else
            terminal.sizes.emplace_back(isBatch ? "batch" : isInput ? cat(terminal.name, '_', axis) : "");
    }
    return terminal;
}

void findNeeded(LoweredModel& lowered)
{
    lowered.isNeeded.assign(lowered.net->wireCount(), false);
    Wires waiting;
    std::ranges::transform(lowered.outputs, std::back_inserter(waiting), &Terminal::wire);
    std::set<const Node*> seen;
    std::map<std::pair<std::string, OpId>, Failure> failures;
    while (!waiting.empty()) {
        const Wire wire = waiting.back();
        waiting.pop_back();
        if (!wire)
            continue;
        lowered.isNeeded[wire.id] = true;
        const Node* node = lowered.net->source(wire).node;
        if (!node || !seen.insert(node).second)
            continue;
        waiting.insert(waiting.end(), node->inputs.begin(), node->inputs.end());
        for (const auto& [key, attr] : node->attrs)
            if (const auto* body = std::get_if<std::shared_ptr<Body>>(&attr))
                waiting.insert(waiting.end(), (*body)->outputs.begin(), (*body)->outputs.end());
        if (node->failure)
            failures.emplace(std::pair(node->failure->function, node->failure->op), *node->failure);
    }
    for (auto& [place, failure] : failures)
        lowered.failures.push_back(std::move(failure));
}

/// Conds and loops of TensorFlow 1 ask for their inputs by recursion. Taken in order, they find them ready.
void lowerFramesInOrder(Scope& scope, const std::vector<End>& outputs)
{
    const Graph& graph = scope.place.graph;
    if (graph.census().switches == 0)
        return;
    const LoopFrames frames(graph);
    std::vector<OpId> roots;
    roots.reserve(outputs.size());
    for (const End& output : outputs)
        roots.push_back(output.tensor.op);
    const OpSet needed = walkBackward(graph, roots, {.control = false});
    for (const OpId id : topologicalOrder(graph))
        if ((isMerge(graph.op(id)) || isExit(graph.op(id))) && needed.contains(id) &&
            frames.outputFrame(id) == LoopFrames::root && !scope.place.sideOf({id, 0}))
            std::ignore = scope.valueOf({id, 0});
}

/// The same tensor, as an item of a list of mixed ranks, so that shape inference knows nothing of it.
Wire withHiddenRank(Net& net, Wire wire)
{
    const auto added = [&](const char* type, Wires inputs, bool isList) {
        return net.addAsItIs({type, {}, std::move(inputs), {}, {}}, {{.type = wire.type, .isList = isList}})[0];
    };
    const Wire list = added("SequenceConstruct", {wire, added("Unsqueeze", {wire, net.integers({0})}, false)}, true);
    return added("SequenceAt", {list, net.constant(integerArray({0}).reshaped({}))}, false);
}

bool asksForShapes(const LoweredModel& lowered)
{
    for (int id = 0; id < lowered.net->wireCount(); ++id)
        if (lowered.isNeeded[id] && lowered.net->producer({id}, "Shape"))
            return true;
    return false;
}

LoweredModel lowerEnds(Ends ends, const KnownSizes& sizes, int opset, bool hidesUnknownRanks, const Progress& progress)
{
    LoweredModel lowered{std::make_unique<Net>(opset)};
    Net& net = *lowered.net;
    const Model& model = sizes.model;
    for (const End& input : ends.inputs) {
        const Shape& shape = sizes.shapes->of(input.tensor);
        if (!shape || sizes.narrowed.contains(input.tensor.op))
            lowered.notes.push_back(cat("The rank of ", nameOfEnd(model.top, input),
                                        " is not known, so it is declared ", shape ? shapeText(shape) : "a scalar",
                                        ". Give it a shape with set-shape."));
    }
    Place place(model, {}, sizes.shapes, sizes.samples);
    Scope scope(net, place, progress);
    const auto orFail = [&](const End& end, const std::function<Wire()>& make) -> Wire {
        try {
            return make();
        } catch (const Unwritable& cause) {
            return net.addAsItIs({.failure = Failure{{}, end.tensor.op, cause.what()}},
                                 {{.type = model.top.dtype(end.tensor)}})[0];
        }
    };
    for (const End& input : ends.inputs) {
        const std::string name = nameOfEnd(model.top, input);
        const Wire wire =
            orFail(input, [&] { return net.input({.type = baseType(model.top.dtype(input.tensor))}, name); });
        net.stem = model.top.op(input.tensor.op).name;
        scope.bind(input.tensor,
                   hidesUnknownRanks && !sizes.shapes->of(input.tensor) ? withHiddenRank(net, wire) : wire);
        if (!net.source(wire).node)
            lowered.inputs.push_back(terminalOf(name, wire, sizes.shapes->of(input.tensor), {}, true));
    }
    std::erase_if(ends.outputs,
                  [&](const End& end) { return end.tensor.isControl() || model.top.portCount(end.tensor.op) == 0; });
    lowerFramesInOrder(scope, ends.outputs);
    for (const End& output : ends.outputs) {
        const Value& value = scope.valueOf(output.tensor);
        net.stem = model.top.op(output.tensor.op).name;
        const Wire wire = orFail(output, [&] {
            if (value.isList())
                throw Unwritable("gives a list, which no output can be");
            const Wire result = net.cast(plain(net, value), baseType(model.top.dtype(output.tensor)));
            // An output has to declare a rank. This keeps the checker from inferring another than the one that is
            // guessed.
            return value.shape || sizes.declared->of(output.tensor)
                       ? result
                       : spell(net, "Reshape(a, Compress(s@Shape(a), Equal(s, s)))", {result});
        });
        lowered.outputs.push_back(
            terminalOf(nameOfEnd(model.top, output), wire, value.shape, sizes.declared->of(output.tensor), false));
    }
    if (lowered.outputs.empty())
        throw Refusal("the model has no output", {"name one with", {"--to"}});
    findNeeded(lowered);
    return lowered;
}
} // namespace

LoweredModel lowerModel(const Model& given, int opset, const Progress& progress)
{
    Ends ends = endsOf(given);
    // One with a default that no signature names keeps that value.
    std::erase_if(ends.inputs,
                  [&](const End& end) { return end.key.empty() && !given.top.op(end.tensor.op).dataInputs().empty(); });
    const KnownSizes sizes(given, ends.inputs, progress);
    LoweredModel lowered = lowerEnds(ends, sizes, opset, false, progress);
    // ONNX Runtime takes any tensor for an input that is declared a scalar, but folds shapes as if it were one. Not
    // every consumer has lists, so the rank is hidden only where that could matter.
    const auto hasUnknownRank = [&](const End& input) { return !sizes.shapes->of(input.tensor); };
    if (std::ranges::any_of(ends.inputs, hasUnknownRank) && asksForShapes(lowered))
        return lowerEnds(ends, sizes, opset, true, progress);
    return lowered;
}
} // namespace graft::onnx
