#pragma once
#include "model/graph/graph.h"

namespace graft {
/// Which op of one graph is which of another: the one of the same name, and of several such the next in order.
/// The numbers in the names of arguments do not count. Missing ops have no partner.
class OpPairs {
public:
    OpPairs(const Graph& a, const Graph& b);

    /// These give noOp for an op without a partner.
    [[nodiscard]] OpId before(OpId inB) const { return m_before[inB]; }

    [[nodiscard]] OpId after(OpId inA) const { return m_after[inA]; }

    /// Neither may have a partner yet.
    void add(OpId inA, OpId inB);

private:
    void pairArguments(const Graph& a, const Graph& b);

    std::vector<OpId> m_before;
    std::vector<OpId> m_after;
};
} // namespace graft
