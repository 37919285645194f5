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

/// Whether it is the port of a loop's Switch that leads into the body. TensorFlow's optimisers get a loop wrong whose
/// body reads that without an Identity. `ops` is a Graph or a Rewriter, and `inputs` are the data inputs of the
/// tensor's op.
template <typename Ops>
[[nodiscard]] bool startsLoopBody(const Ops& ops, Tensor tensor, std::span<const Tensor> inputs)
{
    return isSwitch(ops.op(tensor.op)) && tensor.port == 1 && inputs.size() == 2 &&
           ops.op(inputs[1].op).type == "LoopCond";
}
} // namespace graft
