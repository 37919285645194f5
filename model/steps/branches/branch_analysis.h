#pragma once
#include "model/graph/graph.h"
#include "model/graph/op_set.h"

#include <unordered_map>

namespace graft {
/// What follows from one scalar constant: the values that it implies, the branches that it decides, and the ops that
/// can then never run. Loop conditions decide nothing, so loops stay whole or go whole.
class BranchAnalysis {
public:
    struct Known {
        double value = 0;
        /// It may be dead or in a loop frame, or waits for other ops: so reading it means more than its value.
        bool guarded = false;
    };

    /// `graph` must outlive this.
    BranchAnalysis(const Graph& graph, OpId constant, double value);

    /// Null if the constant does not imply the tensor's value.
    [[nodiscard]] const Known* known(Tensor tensor) const;
    /// The predicate of a Switch, If or Case that is decided; else null.
    [[nodiscard]] const Known* decision(OpId id) const;

    [[nodiscard]] bool isDead(OpId id) const { return m_dead.contains(id); }

    [[nodiscard]] bool isDead(Tensor tensor) const;
    /// Whether it is a control edge that is always live and orders nothing.
    [[nodiscard]] bool isIdle(Tensor edge) const;

    /// Producers before consumers.
    [[nodiscard]] const std::vector<OpId>& order() const { return m_order; }

private:
    [[nodiscard]] bool diesWithInputs(OpId id) const;
    [[nodiscard]] std::optional<Known> evaluate(OpId id) const;

    const Graph& m_graph;
    std::vector<OpId> m_order;
    std::unordered_map<OpId, Known> m_known;
    OpSet m_dead;
};

[[nodiscard]] inline bool isIfOrCase(const Op& op)
{
    return op.has(Trait::If) || op.has(Trait::Case);
}
} // namespace graft
