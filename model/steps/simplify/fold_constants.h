#pragma once
#include "model/steps/simplify/work_graph.h"

// Each pass looks at one open op, and returns whether it changed anything.

namespace graft {
/// Computes an op whose inputs are all constants. The result may take `slack` more bytes than the op's share of them.
bool foldConstants(WorkGraph& graph, OpId id, std::int64_t slack);
/// Whether the op restores a large constant that is stored in fewer bits.
[[nodiscard]] bool unpacksWeights(const WorkGraph& graph, OpId id);
/// Puts constants in the place of what follows from known sizes.
bool foldShapes(WorkGraph& graph, OpId id);

/// As the target of a Reshape: with -1 for the one open size. Nothing if more are open, or one is 0.
[[nodiscard]] std::optional<Array> reshapeTargetFor(const Shape& shape, DType type);
} // namespace graft
