#pragma once
#include "model/shapes/shapes.h"

namespace graft {
/// Whether broadcasting the first shape with the second is sure to give the second.
[[nodiscard]] bool broadcastsInto(const Shape& shape, const Shape& target);
/// The same for two tensors. It also knows that an op which works element by element keeps an open size.
[[nodiscard]] bool broadcastsInto(const Graph& graph, const Shapes& shapes, Tensor tensor, Tensor target);
} // namespace graft
