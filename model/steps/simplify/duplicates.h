#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Merges each op that it is shown with an earlier one that computes the same from the same inputs.
class DuplicateFinder {
public:
    explicit DuplicateFinder(WorkGraph& graph) : m_graph(graph) {}

    bool merge(OpId id);

private:
    [[nodiscard]] std::vector<Tensor> operandsOf(OpId id) const;
    [[nodiscard]] std::size_t hashOf(OpId id) const;
    [[nodiscard]] bool areAlike(OpId a, OpId b) const;
    void moveUsers(OpId from, OpId to);

    WorkGraph& m_graph;
    /// An op may have changed or gone since it was entered.
    std::unordered_map<std::size_t, std::vector<OpId>> m_seen;
};
} // namespace graft
