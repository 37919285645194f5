#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Drops the op's waits that order nothing: for a free op, or for one that it comes after anyway.
bool dropIdleWaits(WorkGraph& graph, OpId id);
/// Takes out a pure op that is only waited for. Its waiters wait for what it needed.
bool dissolveAwaited(WorkGraph& graph, OpId id, Direction sweep);

/// Whether to save an op is worth giving each of its users all its waits.
[[nodiscard]] bool isWorthHandingOn(std::size_t waits, std::size_t users, Direction sweep);
} // namespace graft
