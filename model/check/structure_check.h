#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// What takes the whole graph: cycles and loop frames.
void checkStructure(Inspection& inspection);

/// Whether an illegal cycle lies on or behind one of the ops. Visits only what lies behind them.
[[nodiscard]] bool leadsToCycle(const Graph& graph, std::span<const OpId> ops);
} // namespace graft
