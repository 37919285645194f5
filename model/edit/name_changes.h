#pragma once
#include "model/edit/graph_edits.h"

namespace graft {
/// What has become of the names that one graph had before a step.
class NameChanges {
public:
    /// `graph` is the edited one. Both must outlive this.
    NameChanges(const Graph& graph, const GraphEdits& edits);

    [[nodiscard]] bool empty() const { return m_changed.empty(); }

    /// The names that now mean another op, or none.
    [[nodiscard]] std::vector<std::string> formerNames() const;

    /// The op's name now; empty if it is gone. A new op that took over a removed one's name counts as the same.
    [[nodiscard]] std::string op(const std::string& name) const;
    /// The same for a reference spelt `a` or `a:1`, which keeps its spelling. An output of a removed op follows to
    /// its successor, if the step named one.
    [[nodiscard]] std::string reference(const std::string& name) const;
    /// The same for a reference to the op itself, which follows a rename only. It is gone if, say, a
    /// Placeholder has taken a variable's place.
    [[nodiscard]] std::string exactReference(const std::string& name) const;

private:
    [[nodiscard]] std::optional<Tensor> heirOf(Tensor tensor, std::string_view name) const;

    const Graph& m_graph;
    const GraphEdits& m_edits;
    /// By the name in the op's earlier record, which the edits keep alive.
    std::unordered_map<std::string_view, OpId> m_changed;
};
} // namespace graft
