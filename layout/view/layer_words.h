#pragma once
#include "model/graph/data_path.h"
#include "model/state/captions.h"

namespace graft {
/// What it takes to tell what an op does.
struct LayerContext {
    const Graph& graph;
    const Captions& captions;
    /// By op id.
    std::span<const Payload> payloads;
};

/// The shape of a constant, a variable or a captured weight.
[[nodiscard]] Shape parameterShape(const Graph& graph, const Captions& captions, OpId id);
/// The constant or variable that a convolution, a product or a look-up applies, behind its reads and casts; or noOp.
[[nodiscard]] OpId kernelOf(const LayerContext& context, const Op& op);
/// `Conv2D 3×3/2, 64`, `Dense 10`, `ReLU`, `Add` for two branches. Empty for an op that says nothing about a model's
/// build, such as a Reshape or the adding of a bias.
[[nodiscard]] std::string layerWord(const LayerContext& context, const Op& op);
/// `Stateful LSTM 16`.
[[nodiscard]] std::string layerWord(const Layer& layer);

/// `GELU` for the named form `gelu`.
[[nodiscard]] std::string formWord(std::string_view form);
} // namespace graft
