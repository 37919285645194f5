#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Puts something simpler in the op's place that gives the same for every input, NaN and Inf included.
bool applyAlgebra(WorkGraph& graph, OpId id);
} // namespace graft
