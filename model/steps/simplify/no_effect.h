#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// The input that the op gives back unchanged, as x + 0 does, or a Reshape to the shape that it has.
[[nodiscard]] std::optional<Tensor> unchangedInput(WorkGraph& graph, OpId id);
} // namespace graft
