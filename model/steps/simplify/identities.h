#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Takes out an op that only passes tensors on. One whose name must last takes the place of its producer instead.
/// Going backwards through the graph, a lone reader takes over any number of waits at no extra cost.
bool bypassIdentity(WorkGraph& graph, OpId id, Direction sweep);
} // namespace graft
