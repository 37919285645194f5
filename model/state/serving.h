#pragma once
#include "model/graph/ends.h"
#include "model/graph/op_set.h"

namespace tensorflow {
class AssetFileDef;
}

namespace graft {
/// The signature, and the collection, that name the op which loaders run once after restoring.
constexpr const char* initSignatureKey = "__saved_model_init_op";
constexpr const char* mainOpCollection = "saved_model_main_op";
/// Where TensorFlow 1 lists assets.
constexpr const char* assetCollection = "saved_model_assets";

/// That op, or noOp.
[[nodiscard]] OpId initOpOf(const Model& model);
/// The ops that do its work: itself or, where it only groups others, those. In file order.
[[nodiscard]] std::vector<OpId> initialisersOf(const Model& model);

/// Throws a Refusal that lists the signatures, unless there is one with this key.
void requireSignature(const Model& model, const std::string& key);
/// The key that was asked for, or else the default one. Throws a Refusal if there is no such signature.
[[nodiscard]] std::string chosenSignature(const Model& model, const std::optional<std::string>& asked);

/// The input, or else the output, that has this key in the default signature.
[[nodiscard]] std::optional<Tensor> tensorWithKey(const Model& model, const std::string& key);

/// What running a signature runs: all that its outputs need, up to its inputs.
[[nodiscard]] OpSet opsBehind(const Graph& graph, const Ends& ends);
/// The Placeholders among those. Nothing feeds them, so the signature cannot run.
[[nodiscard]] std::vector<OpId> unfedPlaceholders(const Graph& graph, const Ends& ends);

/// The files that loaders feed the paths of, wherever the meta graph lists them.
[[nodiscard]] std::vector<tf::AssetFileDef> assetsOf(const tf::MetaGraphDef& meta);
[[nodiscard]] std::vector<tf::AssetFileDef> assetsOf(const Model& model);
/// The op that is fed an asset's path, or noOp.
[[nodiscard]] OpId assetOp(const Graph& graph, const tf::AssetFileDef& asset);
/// The Placeholders that a loader's op needs beyond the assets and the checkpoint's name, which it feeds.
[[nodiscard]] std::vector<OpId> unfedOnLoading(const Model& model, OpId root);
} // namespace graft
