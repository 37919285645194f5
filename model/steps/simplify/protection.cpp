#include "model/steps/simplify/protection.h"

#include "model/base/words.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
void keepUnreadOps(const Graph& graph, std::span<const OpId> ops, Protection& protection)
{
    for (const OpId id : ops) {
        if (!graph.contains(id) || !graph.uses(id).empty())
            continue;
        protection.keptWithPorts.insert(id);
        if (protection.kept.insert(id))
            protection.unread.insert(id);
    }
}

/// For a model without a signature. Unless outputs were chosen, all that was unread on opening may be one.
void keepOwnOutputs(const Model& model, Protection& protection)
{
    const HeldOutputs* held = model.outputs.get();
    if (!held || !held->areChosen) {
        const Graph& start = held ? held->start : model.top;
        std::vector<OpId> unread = start.nodes();
        std::erase_if(unread, [&](OpId id) { return !start.uses(id).empty(); });
        keepUnreadOps(model.top, unread, protection);
    }
    keepUnreadOps(model.top, addedOutputs(model), protection);
    for (const Tensor output : held ? held->tensors : std::vector<Tensor>()) {
        const bool wasRead = held->start.contains(output.op) && !held->start.uses(output.op).empty();
        if ((held->areChosen || !wasRead) && protection.kept.insert(output.op))
            protection.keptWithPorts.insert(output.op);
    }
}

void fixOddOps(const Graph& graph, Protection& protection)
{
    for (const OpId id : graph.ops())
        if (graph.op(id).kind != OpKind::Node)
            protection.fixed.insert(id);
    for (const OpId id : graph.shadowed())
        protection.fixed.insert(id);
}

/// Marks what the meta graph names, and returns the ops that its loaders need.
std::vector<OpId> protectReferences(const Model& model, Protection& protection)
{
    const Graph& graph = model.top;
    std::vector<OpId> loading{initOpOf(model)};
    const tf::MetaGraphDef& meta = *model.meta;
    visitMetaReferences(meta, [&](const MetaReference& reference) {
        const auto [name, port] = splitPort(reference.name);

        if (const OpId id = graph.find(name); id != noOp && reference.part.kind != MetaPart::Kind::Context) {
            protection.named.insert(id);
            if (port > 0)
                protection.keptWithPorts.insert(id);
            if (reference.part.isForLoading())
                loading.push_back(id);
        }
    });
    std::vector<OpId> fed{graph.find(splitPort(meta.saver_def().filename_tensor_name()).first)};
    for (const tf::AssetFileDef& asset : assetsOf(model))
        loading.push_back(fed.emplace_back(assetOp(graph, asset)));
    for (const std::string& key : signatureKeys(model))
        for (const End& input : signatureEnds(graph, meta.signature_def().at(key)).inputs)
            fed.push_back(input.tensor.op);
    std::erase(fed, noOp);
    std::erase(loading, noOp);
    protection.fed = OpSet(fed);
    return loading;
}
} // namespace

Protection protectionOfTopLevel(const Model& model, std::span<const Tensor> outputs, bool keepsUnread)
{
    const Graph& graph = model.top;
    Protection protection;
    std::vector<OpId> loading = model.meta ? protectReferences(model, protection) : std::vector<OpId>();
    std::vector<Tensor> ends(outputs.begin(), outputs.end());
    for (const std::string& key : outputs.empty() ? signatureKeys(model) : Words()) {
        const Ends own = signatureEnds(graph, model.meta->signature_def().at(key));
        for (const std::vector<End>* side : {&own.inputs, &own.outputs})
            std::ranges::transform(*side, std::back_inserter(ends), &End::tensor);
    }
    for (const Tensor end : ends) {
        protection.kept.insert(end.op);
        if (end.port > 0)
            protection.keptWithPorts.insert(end.op);
    }
    if (ends.empty())
        keepOwnOutputs(model, protection);

    const OpSet served = walkBackward(graph, protection.kept.ids(), {.control = true});
    std::ranges::copy(ModelState(model).initialisersFor(served), std::back_inserter(loading));
    for (const OpId id : walkBackward(graph, loading, {.control = true}).ids())
        if (!served.contains(id))
            protection.fixed.insert(id);
    for (const OpId id : loading)
        protection.kept.insert(id);
    // Callers feed these by name, whether or not the outputs still depend on them.
    for (const OpId id : served.ids())
        if (graph.op(id).has(Trait::Feedable))
            protection.kept.insert(id);
    if (keepsUnread)
        keepUnreadOps(graph, graph.nodes(), protection);
    fixOddOps(graph, protection);
    return protection;
}

Protection protectionOfBody(const Graph& body, bool keepsUnread)
{
    Protection protection;
    for (const OpId id : body.ops()) {
        const Op& op = body.op(id);
        if (op.kind == OpKind::Argument || op.kind == OpKind::Result)
            protection.kept.insert(id);
        if (op.kind == OpKind::Result)
            for (const OpId effect : op.controlInputs())
                protection.kept.insert(effect);
        // A call runs the stateful ops of its body even if no result needs them.
        if (op.isStateful() && op.effect() >= Effect::Checks)
            protection.kept.insert(id);
    }
    if (keepsUnread)
        keepUnreadOps(body, body.nodes(), protection);
    fixOddOps(body, protection);
    return protection;
}

} // namespace graft
