#pragma once
#include "model/graph/graph.h"

#include <unordered_map>
#include <unordered_set>

namespace graft {
/// Adds ops to a copy of a graph, for what Graft derives by itself. A user's edit goes through a PatchBuilder.
class GraphBuilder {
public:
    explicit GraphBuilder(Graph base = {}) : m_graph(std::move(base)) {}

    /// A name in use gets a suffix.
    OpId add(Op op);
    [[nodiscard]] const Op& op(OpId id) const;

    /// Only for an op that was added.
    Op& edit(OpId id) { return *m_added[id - m_graph.idLimit()]; }

    /// Ends the builder's use.
    [[nodiscard]] Graph finish();

private:
    Graph m_graph;
    std::vector<std::shared_ptr<Op>> m_added;
    std::unordered_set<std::string> m_addedNames;
    std::unordered_map<std::string, int> m_lastSuffix;
};
} // namespace graft
