#pragma once
#include "layout/view/view_options.h"
#include "model/graph/roles.h"
#include "model/state/captions.h"

namespace graft {
/// Which ops have no card of their own. Both vectors are indexed by op id.
struct Folding {
    /// The op whose card stands for this one: itself, the first consumer of its parameter, or noOp if it is not drawn.
    std::vector<OpId> host;
    /// The constant or variable that this op is, reads or initialises; else noOp.
    std::vector<OpId> parameter;
    /// The ops whose value is a parameter's, and is shown as a row in each consumer's card and not as a curve.
    OpSet rows;
};

/// `order` is the graph's topological order.
[[nodiscard]] Folding foldParameters(const Graph& graph, std::span<const OpId> order, std::span<const Role> roles,
                                     const ViewOptions& options, const Captions& captions);
} // namespace graft
