#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Joins the op with those before it that also only move or convert elements: reshapes, transposes, casts, joins of
/// what was split, and padding that a convolution can do by itself.
bool shortenChain(WorkGraph& graph, OpId id);
} // namespace graft
