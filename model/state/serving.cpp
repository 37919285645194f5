#include "model/state/serving.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/walk/walk.h"

namespace graft {
OpId initOpOf(const Model& model)
{
    if (!model.meta)
        return noOp;
    const auto& signatures = model.meta->signature_def();
    if (signatures.contains(initSignatureKey) && signatures.at(initSignatureKey).outputs().contains(initSignatureKey))
        return model.top.find(splitPort(signatures.at(initSignatureKey).outputs().at(initSignatureKey).name()).first);
    const auto& collections = model.meta->collection_def();
    for (const char* key : {mainOpCollection, "legacy_init_op"})
        if (collections.contains(key) && collections.at(key).node_list().value_size() > 0)
            return model.top.find(splitPort(collections.at(key).node_list().value(0)).first);
    return noOp;
}

std::vector<OpId> initialisersOf(const Model& model)
{
    OpSet seen;
    OpSet workers;
    std::vector<OpId> pending{initOpOf(model)};
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        if (id == noOp || !seen.insert(id))
            continue;
        if (isNoOp(model.top.op(id)))
            std::ranges::copy(model.top.op(id).controlInputs(), std::back_inserter(pending));
        else
            workers.insert(id);
    }
    return workers.ids();
}

void requireSignature(const Model& model, const std::string& key)
{
    const std::vector<std::string> keys = signatureKeys(model);
    if (std::ranges::find(keys, key) == keys.end())
        throw Refusal(
            cat("there is no signature ", key, " (the model has ", keys.empty() ? "none" : listSome(keys, 10), ')'));
}

std::string chosenSignature(const Model& model, const std::optional<std::string>& asked)
{
    std::string key = asked.value_or(servingSignatureKey(model));
    if (!asked && key.empty())
        throw Refusal("the model has no signature (add one with set-signature)");
    requireSignature(model, key);
    return key;
}

std::optional<Tensor> tensorWithKey(const Model& model, const std::string& key)
{
    const Ends ends = servingSignatureKey(model).empty() ? Ends() : endsOf(model);
    for (const std::vector<End>* side : {&ends.inputs, &ends.outputs})
        if (const auto found = std::ranges::find(*side, key, &End::key); found != side->end())
            return found->tensor;
    return std::nullopt;
}

OpSet opsBehind(const Graph& graph, const Ends& ends)
{
    WalkLimits limits{.control = true};
    for (const End& input : ends.inputs) {
        limits.stops.insert(input.tensor);
        // Feeding a Placeholder also satisfies what only waits for it.
        if (isPlaceholder(graph.op(input.tensor.op)))
            limits.stops.insert({input.tensor.op, controlPort});
    }
    limits.admits = [&](OpId id) { return !limits.stops.contains({id, controlPort}); };
    std::vector<OpId> seeds;
    for (const End& output : ends.outputs)
        if (!limits.stops.contains(output.tensor))
            seeds.push_back(output.tensor.op);
    return walkBackward(graph, seeds, limits);
}

std::vector<OpId> unfedPlaceholders(const Graph& graph, const Ends& ends)
{
    std::vector<OpId> ops = opsBehind(graph, ends).ids();
    std::erase_if(ops, [&](OpId id) { return !isPlaceholder(graph.op(id)); });
    return ops;
}

std::vector<tf::AssetFileDef> assetsOf(const tf::MetaGraphDef& meta)
{
    std::vector<tf::AssetFileDef> assets(meta.asset_file_def().begin(), meta.asset_file_def().end());
    if (assets.empty() && meta.collection_def().contains(assetCollection))
        for (const google::protobuf::Any& packed : meta.collection_def().at(assetCollection).any_list().value())
            if (tf::AssetFileDef asset; parseBinary(packed.value(), asset))
                assets.push_back(std::move(asset));
    return assets;
}

std::vector<tf::AssetFileDef> assetsOf(const Model& model)
{
    return model.meta ? assetsOf(*model.meta) : std::vector<tf::AssetFileDef>();
}

OpId assetOp(const Graph& graph, const tf::AssetFileDef& asset)
{
    return graph.find(splitPort(asset.tensor_info().name()).first);
}

std::vector<OpId> unfedOnLoading(const Model& model, OpId root)
{
    Ends ends{.outputs = {{{root, controlPort}}}};
    for (const tf::AssetFileDef& asset : assetsOf(model))
        ends.inputs.push_back({{assetOp(model.top, asset), 0}});
    if (model.meta)
        ends.inputs.push_back({{model.top.find(splitPort(model.meta->saver_def().filename_tensor_name()).first), 0}});
    std::erase_if(ends.inputs, [](const End& end) { return end.tensor.op == noOp; });
    return unfedPlaceholders(model.top, ends);
}
} // namespace graft
