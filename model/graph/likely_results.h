#pragma once
#include "model/graph/roles.h"

namespace graft {
/// The ops that someone would fetch from a graph without a signature, best guess first. `roles` is indexed by op id.
[[nodiscard]] std::vector<OpId> likelyResults(const Graph& graph, std::span<const Role> roles);
} // namespace graft
