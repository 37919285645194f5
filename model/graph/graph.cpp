#include "model/graph/graph.h"

#include "model/graph/op_set.h"
#include "model/graph/ports.h"

#include <algorithm>
#include <unordered_map>

namespace graft {
namespace {
bool isFoundByName(const OpPtr& record)
{
    return record && record->kind != OpKind::Result;
}

std::shared_ptr<const std::vector<Use>> sharedUses(std::vector<Use> uses)
{
    return uses.empty() ? nullptr : std::make_shared<const std::vector<Use>>(std::move(uses));
}
} // namespace

Graph::Graph(std::vector<OpPtr> records) : m_records(std::move(records))
{
    for (OpId id = 0; id < idLimit(); ++id)
        if (isFoundByName(m_records[id]))
            m_names.insert(m_records, id);
    m_names.promoteShadowed(m_records);
    indexUses();
}

Graph::Graph(std::vector<OpPtr> records, NameIndex names) : m_records(std::move(records)), m_names(std::move(names))
{
    m_names.promoteShadowed(m_records);
    indexUses();
}

void Graph::indexUses()
{
    std::vector<std::vector<Use>> lists(m_records.size());
    for (const OpId id : ops())
        for (int slot = 0; const Tensor input : op(id).inputs)
            lists[input.op].push_back({id, slot++, input.port});
    m_uses.reserve(lists.size());
    for (std::vector<Use>& list : lists)
        m_uses.push_back(sharedUses(std::move(list)));
}

std::vector<OpId> Graph::ops() const
{
    std::vector<OpId> ids;
    ids.reserve(m_records.size());
    for (OpId id = 0; id < idLimit(); ++id)
        if (m_records[id])
            ids.push_back(id);
    return ids;
}

std::vector<OpId> Graph::ops(OpKind kind) const
{
    std::vector<OpId> ids = ops();
    std::erase_if(ids, [&](OpId id) { return op(id).kind != kind; });
    return ids;
}

std::vector<Use> Graph::uses(Tensor tensor) const
{
    std::vector<Use> found;
    std::ranges::copy_if(uses(tensor.op), std::back_inserter(found),
                         [&](const Use& use) { return use.port == tensor.port; });
    return found;
}

std::vector<OpId> Graph::consumers(OpId id, bool withControl) const
{
    std::vector<OpId> ids;
    for (const Use& use : uses(id))
        if ((withControl || !use.isControl()) && (ids.empty() || ids.back() != use.op))
            ids.push_back(use.op);
    return ids;
}

std::vector<OpId> Graph::producers(OpId id, bool withControl) const
{
    std::vector<OpId> ids;
    for (const Tensor input : op(id).inputs)
        if (withControl || !input.isControl())
            ids.push_back(input.op);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
}

DType Graph::dtype(Tensor tensor) const
{
    return outputType(op(tensor.op), tensor.port);
}

int Graph::portCount(OpId id) const
{
    if (const std::optional<int> count = outputCount(op(id)))
        return *count;
    int last = 0;
    for (const Use& use : uses(id))
        last = std::max(last, std::min(use.port, maxPortsPerArgument));
    return last + 1;
}

void Graph::apply(std::span<const OpChange> changes, Direction direction)
{
    OpSet rewired;
    std::vector<OpId> renamed;
    std::unordered_map<OpId, std::vector<Use>> newUses; // Has a key for every producer whose list changes.
    for (const OpChange& change : changes) {
        const OpPtr& next = direction == Direction::Forward ? change.after : change.before;
        if (change.id >= idLimit())
            m_records.resize(change.id + 1);
        const OpPtr& current = m_records[change.id];
        const bool both = current && next;
        if (!both || current->name != next->name) {
            if (isFoundByName(current))
                m_names.erase(m_records, change.id);
            if (isFoundByName(next))
                renamed.push_back(change.id);
        }
        if (!both || current->inputs != next->inputs) {
            rewired.insert(change.id);
            // An op may wait for thousands of others, whose lists need not change with one of its inputs.
            for (const auto& [one, other] : {std::pair(current.get(), next.get()), {next.get(), current.get()}})
                for (std::size_t slot = 0; one && slot < one->inputs.size(); ++slot)
                    if (!other || slot >= other->inputs.size() || other->inputs[slot] != one->inputs[slot])
                        newUses.try_emplace(one->inputs[slot].op);
        }
        m_records[change.id] = next;
    }
    for (const OpId id : renamed)
        m_names.insert(m_records, id);
    m_names.promoteShadowed(m_records);

    m_uses.resize(m_records.size());
    for (const OpId id : rewired.ids())
        for (int slot = 0; m_records[id] && slot < std::ssize(op(id).inputs); ++slot)
            if (const auto list = newUses.find(op(id).inputs[slot].op); list != newUses.end())
                list->second.push_back({id, slot, op(id).inputs[slot].port});
    for (auto& [producer, list] : newUses) {
        // No consumer is in both parts, and both are in order.
        const auto added = std::ssize(list);
        std::ranges::copy_if(uses(producer), std::back_inserter(list),
                             [&](const Use& use) { return !rewired.contains(use.op); });
        std::ranges::inplace_merge(list, list.begin() + added, {}, &Use::op);
        m_uses[producer] = sharedUses(std::move(list));
    }
}

bool isBackEdge(const Graph& graph, Tensor input, OpId consumer)
{
    return !input.isControl() && isMerge(graph.op(consumer)) && isNextIteration(graph.op(input.op));
}

std::vector<OpId> topologicalOrder(const Graph& graph)
{
    std::vector<OpId> order;
    std::vector<int> waiting(graph.idLimit());
    for (const OpId id : graph.ops()) {
        for (const Tensor input : graph.op(id).inputs)
            waiting[id] += isBackEdge(graph, input, id) ? 0 : 1;
        if (waiting[id] == 0)
            order.push_back(id);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        const OpId id = order[next];
        const bool mayCloseLoop = isNextIteration(graph.op(id));
        for (const Use& use : graph.uses(id))
            if (!(mayCloseLoop && isBackEdge(graph, {id, use.port}, use.op)) && --waiting[use.op] == 0)
                order.push_back(use.op);
    }
    return order;
}
} // namespace graft
