#include "model/edit/name_changes.h"

#include "model/base/text.h"
#include "model/graph/names.h"

namespace graft {
NameChanges::NameChanges(const Graph& graph, const GraphEdits& edits) : m_graph(graph), m_edits(edits)
{
    for (const auto& [id, before] : edits.before) {
        if (!before || before->kind == OpKind::Result || before->kind == OpKind::Missing)
            continue;
        const OpId holder = graph.find(before->name);
        // References to a name that two ops had meant the first.
        const auto held = edits.before.find(holder);
        const bool firstKeepsIt = holder != noOp && holder < id &&
                                  (held == edits.before.end() || (held->second && held->second->name == before->name));
        const bool isChanged = graph.contains(id) ? graph.op(id).name != before->name : holder == noOp;
        if (isChanged && !firstKeepsIt)
            m_changed.emplace(before->name, id);
    }
}

std::string NameChanges::op(const std::string& name) const
{
    const auto changed = m_changed.find(name);
    if (changed == m_changed.end())
        return name;
    return m_graph.contains(changed->second) ? m_graph.op(changed->second).name : std::string();
}

std::string NameChanges::reference(const std::string& name) const
{
    const auto [stem, port] = splitPort(name);
    const auto changed = m_changed.find(std::string(stem));
    if (changed == m_changed.end())
        return name;
    Tensor tensor{changed->second, port.value_or(0)};
    for (std::size_t hops = 0; !m_graph.contains(tensor.op); ++hops) {
        const auto successor = m_edits.successors.find(tensor);
        if (successor == m_edits.successors.end() || hops > m_edits.successors.size())
            return {};
        tensor = successor->second;
    }
    return port || tensor.port != 0 ? cat(m_graph.op(tensor.op).name, ':', tensor.port) : m_graph.op(tensor.op).name;
}
} // namespace graft
