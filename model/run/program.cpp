#include "model/run/program.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "model/state/derive.h"
#include "model/state/model_state.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "model/state/stored_names.h"
#include "model/walk/walk.h"

#include <QRegularExpression>

namespace graft {
namespace {
std::string signatureToRun(const Model& model, const std::string& asked)
{
    return asked.empty() ? servingSignatureKey(model) : chosenSignature(model, asked);
}

Ends endsToRun(const Model& model, const std::string& signature)
{
    return signature.empty() ? endsOf(model) : signatureEnds(model.top, model.meta->signature_def().at(signature));
}

/// The parts of a sparse tensor share a key, and so go by their names.
NamedTensor namedEnd(const Graph& graph, const End& end, const std::vector<End>& all)
{
    const bool isKeyed = !end.key.empty() && std::ranges::count(all, end.key, &End::key) == 1;
    return {isKeyed ? end.key : tensorName(graph, end.tensor), end.tensor, isKeyed};
}

Input inputAt(const Model& model, const NamedTensor& named)
{
    const Op& op = model.top.op(named.tensor.op);
    const OpId id = named.tensor.op;
    const Shape shape =
        op.has(Trait::Feedable) ? storedShape(op, 0, model.producer()) : shapesUpTo(model, {&id, 1}).of(named.tensor);
    return {named, baseType(model.top.dtype(named.tensor)), shape, op.has(Trait::Feedable) && !isPlaceholder(op)};
}

/// For a Placeholder of unknown rank: the simplest of some usual shapes that gets furthest without a new conflict.
Dims likelyShapeOf(Model model, OpId id)
{
    const OpPtr original = model.top.record(id);
    const Shapes before = shapesOf(model);
    const std::vector<OpId> order = topologicalOrder(model.top);
    std::pair<std::ptrdiff_t, Dims> best{-1, {}};
    for (const Dims& dims : {Dims{}, {1}, {1, 32}, {1, 32, 32}, {1, 32, 32, 3}, {1, 32, 32, 1}, {1, 32, 32, 32}}) {
        const auto shaped = std::make_shared<Op>(*original);
        shaped->attrs.set("shape", shapeAttr(dims));
        // Old files cannot declare a scalar in any other way.
        tf::AttrValue recorded;
        *recorded.mutable_list()->add_shape() = shapeToProto(dims);
        shaped->attrs.set("_output_shapes", std::move(recorded));
        const OpChange change{id, model.top.record(id), shaped};
        model.top.apply({&change, 1}, Direction::Forward);
        const Shapes after = shapesOf(model);
        const auto isNew = [&](OpId op) { return after.conflicts().contains(op) && !before.conflicts().contains(op); };
        if (const std::ptrdiff_t reached = std::ranges::find_if(order, isNew) - order.begin(); reached > best.first)
            best = {reached, dims};
        if (best.first == std::ssize(order))
            break;
    }
    return best.second;
}

std::vector<NamedTensor> outputsToRun(const Model& model, const std::string& signature)
{
    const std::vector<End> ends = endsToRun(model, signature).outputs;
    std::vector<NamedTensor> outputs(ends.size());
    std::ranges::transform(ends, outputs.begin(), [&](const End& end) { return namedEnd(model.top, end, ends); });
    return outputs;
}

/// Depth first from the fetches, so that the order follows from the wiring, and not from the file's order.
std::vector<OpId> inputsFirst(const Graph& graph, std::span<const Tensor> fetches, OpSet ops)
{
    std::vector<OpId> order;
    std::vector<std::pair<OpId, std::size_t>> path;
    const auto enter = [&](OpId id) {
        if (ops.contains(id))
            path.emplace_back(id, 0);
        ops.erase(id);
    };
    for (const Tensor fetch : fetches) {
        for (enter(fetch.op); !path.empty();) {
            const auto [id, slot] = path.back();
            if (slot == graph.op(id).inputs.size()) {
                order.push_back(id);
                path.pop_back();
            } else {
                ++path.back().second;
                enter(graph.op(id).inputs[slot].op);
            }
        }
    }
    return order;
}

FlatModel flattenToRun(const Model& source, const std::string& signature, const Words& names, const Progress& progress)
{
    const Model model = deriveForSession(source);
    // Another signature may run the same functions, and would make each name in them mean two tensors.
    std::vector<OpId> roots = signature.empty() ? model.top.nodes() : allInitialisers(model);
    for (const NamedTensor& output : outputsToRun(model, signature))
        roots.push_back(output.tensor.op);
    for (const std::string& name : names)
        roots.push_back(model.top.find(splitPort(name).first));
    roots.push_back(restoreOpOf(model));
    std::erase(roots, noOp);
    return {model, roots, source.top.idLimit(), progress};
}
} // namespace

std::string keyForEnd(const Graph& graph, Tensor tensor)
{
    static const QRegularExpression unusable("[^A-Za-z0-9_]");
    return toQt(tensor.port == 0 ? graph.op(tensor.op).name : tensorName(graph, tensor))
        .replace(unusable, "_")
        .toStdString();
}

std::vector<Input> inputsOf(const Model& model, const std::string& signature)
{
    const std::string key = signatureToRun(model, signature);
    const Ends ends = endsToRun(model, key);
    const OpSet needed = opsBehind(model.top, {.outputs = ends.outputs});
    std::vector<Input> inputs;
    // Each guess takes several passes over the graph.
    int guessesLeft = 6;
    for (const End& end : ends.inputs) {
        if (key.empty() && !needed.contains(end.tensor.op))
            continue;
        Input& input = inputs.emplace_back(inputAt(model, namedEnd(model.top, end, ends.inputs)));
        if (!input.shape)
            input.shape = end.declaredShape;
        if (!input.shape && isPlaceholder(model.top.op(end.tensor.op)) && input.dtype != tf::DT_BOOL &&
            guessesLeft-- > 0)
            input.likelyShape = likelyShapeOf(model, end.tensor.op);
        if (!key.empty() && model.meta->signature_def().at(key).defaults().contains(end.key))
            input.hasDefault = true;
    }
    return inputs;
}

Program::Program(Model model, const std::string& signature, const Words& names, const Progress& progress)
    : m_source(std::move(model))
    , m_signature(signatureToRun(m_source, signature))
    , m_inputs(inputsOf(m_source, m_signature))
    , m_outputs(outputsToRun(m_source, m_signature))
    , m_flat(flattenToRun(m_source, m_signature, names, progress))
    , m_frames(m_flat.graph())
{
    std::erase_if(m_outputs, [&](const NamedTensor& output) { return !canFetch(output.tensor); });
}

std::string Program::shownName(Tensor tensor) const
{
    const std::string_view own = m_flat.sourceName(tensor.op);
    return own.empty() ? tensorName(graph(), tensor) : cat(own, ':', tensor.port);
}

NamedTensor Program::findTensor(const std::string& name, const std::string& function) const
{
    const std::optional<std::string> home = function.empty() ? graphWithName(m_source, name, m_signature) : function;
    NamedTensor found;
    if (home) {
        const Tensor own = resolveTensor(m_source.graph(*home), name);
        const std::vector<Tensor> copies = m_flat.copiesOf({*home, own});
        if (copies.empty())
            throw Refusal(cat(name, " is in ", *home,
                              ", whose tensors cannot be had: it is a loop's body, is compiled, or is not run"));
        if (copies.size() > 1)
            throw Refusal(cat(*home, " runs several times, so choose one of ",
                              join(copies, ", ", [&](Tensor copy) { return tensorName(graph(), copy); })));
        found = {tensorName(m_source.graph(*home), own), copies[0]};
    } else {
        // It may be a copy's name, which starts with the calls that lead to it.
        found.tensor = resolveTensor(graph(), name);
        found.name = tensorName(graph(), found.tensor);
    }
    if (const LoopFrames::FrameId frame = m_frames.outputFrame(found.tensor.op); frame != LoopFrames::root)
        throw Refusal(cat(name, " is ", m_frames.describe(frame), ", so it can be neither fed nor fetched"));
    if (!canFetch(found.tensor))
        throw Refusal(cat(name, " is a ", dtypeName(graph().dtype(found.tensor)), ", which has no value to show"));
    return found;
}

Input Program::asInput(Tensor tensor) const
{
    const auto own = std::ranges::find(m_inputs, tensor, &Input::tensor);
    return own != m_inputs.end() ? *own : inputAt(m_flat.model(), {shownName(tensor), tensor});
}

Input Program::findInput(const std::string& name, const std::string& function) const
{
    const auto own = std::ranges::find(m_inputs, name, &Input::name);
    if (own != m_inputs.end())
        return *own;
    try {
        return asInput(findTensor(name, function).tensor);
    } catch (const Refusal& refusal) {
        if (m_inputs.empty())
            throw;
        Words names(m_inputs.size());
        std::ranges::transform(m_inputs, names.begin(), &Input::name);
        Diagnostic unknown = refusal.diagnostic();
        unknown.cause += "; the inputs are " + listSome(names, 10);
        throw Refusal(std::move(unknown));
    }
}

NamedTensor Program::findOutput(const std::string& name, const std::string& function) const
{
    const auto own = std::ranges::find(m_outputs, name, &NamedTensor::name);
    return own != m_outputs.end() ? *own : findTensor(name, function);
}

bool Program::canFetch(Tensor tensor) const
{
    const DType type = graph().dtype(tensor);
    return m_frames.outputFrame(tensor.op) == LoopFrames::root && type != tf::DT_RESOURCE && type != tf::DT_VARIANT;
}

OpSet Program::opsNeededBy(std::span<const Tensor> fetches, const std::set<Tensor>& fed) const
{
    Ends ends;
    for (const Tensor tensor : fed)
        ends.inputs.push_back({tensor});
    for (const Tensor tensor : fetches)
        ends.outputs.push_back({tensor});
    return opsBehind(graph(), ends);
}

std::vector<Tensor> Program::tensorsComputedFor(std::span<const Tensor> fetches, const std::set<Tensor>& fed) const
{
    const OpSet needed = opsNeededBy(fetches, fed);
    std::vector<Tensor> tensors(fed.begin(), fed.end());
    for (const OpId id : inputsFirst(graph(), fetches, needed)) {
        if (m_flat.sourceName(id).empty())
            continue;
        for (Tensor tensor{id, 0}; tensor.port < graph().portCount(id); ++tensor.port) {
            const bool isSpare =
                tensor.port > 0 && graph().op(id).has(Trait::FusedBatchNorm) && graph().uses(tensor).empty();
            // A reference may be to a variable that this very run fills.
            if (canFetch(tensor) && !isRef(graph().dtype(tensor)) && !isSpare && !fed.contains(tensor))
                tensors.push_back(tensor);
        }
    }
    return tensors;
}
} // namespace graft
