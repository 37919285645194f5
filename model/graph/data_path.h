#pragma once
#include "model/graph/graph.h"

namespace graft {
/// What an op's outputs depend on.
enum class Payload : std::uint8_t {
    /// Constants and variables alone.
    Weights,
    /// Also the shapes of the model's inputs, but not their values.
    Sizes,
    /// The values of the model's inputs.
    Data,
};

/// Indexed by op id. `captured` are the arguments that pass weights. In a graph without inputs, all that is computed
/// counts as data.
[[nodiscard]] std::vector<Payload> payloadsOf(const Graph& graph, const OpSet& captured = {});

/// A convolution or a matrix product: the op that a layer is built around.
[[nodiscard]] bool isProduct(const Op& op);
} // namespace graft
