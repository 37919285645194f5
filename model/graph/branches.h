#pragma once
#include "model/graph/graph.h"
#include "model/graph/op_set.h"

namespace graft {
/// What lies behind a Switch, up to the next Merge or Exit.
class Branches {
public:
    explicit Branches(const Graph& graph);

    /// Whether the tensor has a value only on one branch of a cond, or only in the body of a loop.
    [[nodiscard]] bool hold(Tensor tensor) const
    {
        return m_behind.contains(tensor.op) || (m_switches.contains(tensor.op) && !tensor.isControl());
    }

private:
    OpSet m_switches;
    OpSet m_behind;
};

/// An Identity that reads a Switch. Control edges from it are what ties constants to that branch.
[[nodiscard]] bool isBranchPivot(const Graph& graph, OpId id);
} // namespace graft
