#pragma once
#include "model/graph/graph.h"

namespace graft {
/// What an op is for. A guess from types and conventional scope names, fit for ordering a picture or a list.
enum class Role : std::uint8_t {
    /// On the way from inputs to outputs.
    Main,
    /// Gradients and optimisers.
    Training,
    /// Savers, initialisers and summaries.
    Housekeeping,
};

/// Indexed by op id.
[[nodiscard]] std::vector<Role> rolesOf(const Graph& graph);
/// The same for a caller that has the graph's topological order.
[[nodiscard]] std::vector<Role> rolesOf(const Graph& graph, std::span<const OpId> order);
} // namespace graft
