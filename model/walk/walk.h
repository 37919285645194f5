#pragma once
#include "model/graph/graph.h"
#include "model/graph/op_set.h"

#include <functional>
#include <set>

namespace graft {
struct WalkLimits {
    /// No walk crosses these. The op's other outputs stay open, and so do its control edges unless that port is listed.
    std::set<Tensor> stops;
    bool control = false;
    /// Leaves the seeds out of the result, even those that the walk reaches again.
    bool exclusive = false;
    /// Only these ops are visited. Seeds outside are dropped first.
    std::optional<OpSet> within;
    /// An op that this rejects is never entered. Seeds are exempt.
    std::function<bool(OpId)> admits;
};

/// The ops that need the seeds. Linear in the ops and edges visited, as are all walks.
[[nodiscard]] OpSet walkForward(const Graph& graph, std::span<const OpId> seeds, const WalkLimits& limits);
/// The ops that the seeds need.
[[nodiscard]] OpSet walkBackward(const Graph& graph, std::span<const OpId> seeds, const WalkLimits& limits);

[[nodiscard]] OpSet intersection(const OpSet& a, const OpSet& b);
[[nodiscard]] OpSet unionOf(OpSet a, const OpSet& b);

/// A shortest path from `source` to the nearest target, both included. Empty if no target needs it.
/// Control edges count, and stops are not crossed.
[[nodiscard]] std::vector<OpId> shortestPath(const Graph& graph, OpId source, std::span<const OpId> targets,
                                             const std::set<Tensor>& stops = {});

/// Where a set of ops meets the rest of the graph, in file order.
struct Boundary {
    /// Made outside, read inside.
    std::vector<Tensor> inputs;
    /// Made inside, and read outside; or the first output of an op that nothing reads.
    std::vector<Tensor> outputs;
};

[[nodiscard]] Boundary boundaryOf(const Graph& graph, const OpSet& ops);

/// Everything connected to the seeds by data edges in either direction. The walk takes in a boundary op but does not
/// pass it.
[[nodiscard]] OpSet growWithin(const Graph& graph, std::span<const OpId> seeds, const OpSet& boundary);
} // namespace graft
