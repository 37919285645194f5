#include "model/edit/name_changes.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"

namespace graft {
NameChanges::NameChanges(const Graph& graph, const GraphEdits& edits) : m_graph(graph), m_edits(edits)
{
    m_changed.reserve(edits.before.size());
    for (const auto& [id, before] : edits.before) {
        if (!before || before->kind == OpKind::Result || before->kind == OpKind::Missing)
            continue;
        const bool isChanged = !graph.contains(id) || graph.op(id).name != before->name ||
                               graph.op(id).type != before->type || outputCount(graph.op(id)) != outputCount(*before);
        if (!isChanged)
            continue;
        const OpId holder = graph.find(before->name);
        // References to a name that two ops had meant the first.
        const auto held = holder == noOp ? edits.before.end() : edits.before.find(holder);
        const bool firstKeepsIt = holder != noOp && holder < id &&
                                  (held == edits.before.end() || (held->second && held->second->name == before->name));
        if (!firstKeepsIt)
            m_changed.emplace(before->name, id);
    }
}

std::vector<std::string> NameChanges::formerNames() const
{
    std::vector<std::string> names;
    names.reserve(m_changed.size());
    for (const auto& [name, id] : m_changed)
        names.emplace_back(name);
    return names;
}

std::string NameChanges::op(const std::string& name) const
{
    const auto changed = m_changed.find(name);
    if (changed == m_changed.end())
        return name;
    if (m_graph.contains(changed->second))
        return m_graph.op(changed->second).name;
    return m_graph.find(name) != noOp ? name : std::string();
}

std::optional<Tensor> NameChanges::heirOf(Tensor tensor, std::string_view name) const
{
    const OpId removed = tensor.op;
    for (std::size_t hops = 0; hops <= m_edits.successors.size(); ++hops) {
        if (m_graph.contains(tensor.op))
            return tensor;
        const auto successor = m_edits.successors.find(tensor);
        if (successor == m_edits.successors.end())
            break;
        tensor = successor->second;
    }
    // A namesake takes over, unless it was made to stand for another output.
    const Tensor namesake{m_graph.find(name), tensor.port};
    for (auto other = m_edits.successors.lower_bound({removed, 0});
         other != m_edits.successors.end() && other->first.op == removed; ++other)
        if (other->second == namesake)
            return std::nullopt;
    return namesake.op != noOp && tensor.op == removed ? std::optional(namesake) : std::nullopt;
}

std::string NameChanges::reference(const std::string& name) const
{
    const auto [stem, port] = splitPort(name);
    const auto changed = m_changed.find(stem);
    if (changed == m_changed.end())
        return name;
    const std::optional<Tensor> heir = heirOf({changed->second, port.value_or(0)}, changed->first);
    if (!heir || (port && heir->port >= outputCount(m_graph.op(heir->op)).value_or(INT_MAX)))
        return {};
    return port || heir->port != 0 ? cat(m_graph.op(heir->op).name, ':', heir->port) : m_graph.op(heir->op).name;
}

std::string NameChanges::exactReference(const std::string& name) const
{
    const auto [stem, port] = splitPort(name);
    const auto changed = m_changed.find(stem);
    if (changed == m_changed.end())
        return name;
    const OpId id = m_graph.contains(changed->second) ? changed->second : m_graph.find(stem);
    if (id == noOp)
        return {};
    const Op& before = *m_edits.before.at(changed->second);
    const Op& after = m_graph.op(id);
    // An inlined call or a resolved Merge lives on as an op that passes values on. A variable does not.
    const bool livesOn =
        after.is({"Identity", "IdentityN", "NoOp"}) && !isVariable(before) && before.type != "ReadVariableOp";
    if ((after.type != before.type && !livesOn) || (port && *port >= outputCount(after).value_or(INT_MAX)))
        return {};
    return after.name + name.substr(stem.size());
}
} // namespace graft
