#pragma once
#include "model/eval/array.h"
#include "model/shapes/shapes.h"

namespace graft {
/// The value of a tensor that follows from constants and from known sizes. Nothing if it does not, or is very large.
[[nodiscard]] std::optional<Array> foldedValue(const Graph& graph, const Shapes& shapes, Tensor tensor);
/// Whether the op needs nothing else, which is quickly seen. A kernel may still decline.
[[nodiscard]] bool mayFold(const Graph& graph, const Shapes& shapes, OpId id);
} // namespace graft
