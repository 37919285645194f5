#include "model/graph/graph.h"

#include "model/base/sort_distinct.h"
#include "model/graph/colocation.h"
#include "model/graph/library.h"
#include "model/graph/ports.h"

#include <algorithm>
#include <cassert>

namespace graft {
namespace {
bool isFoundByName(const Op* record)
{
    return record && record->kind != OpKind::Result;
}

std::shared_ptr<const std::vector<Use>> sharedUses(std::vector<Use> uses)
{
    return uses.empty() ? nullptr : std::make_shared<const std::vector<Use>>(std::move(uses));
}

void addToCensus(Census& census, const Op* record, int count)
{
    if (!record)
        return;
    census.entersAndExits += isEnter(*record) || isExit(*record) ? count : 0;
    census.switches += isSwitch(*record) ? count : 0;
    census.recordedShapes += record->attrs.contains("_output_shapes") ? count : 0;
}

Census censusOf(const PagedVector<OpPtr>& records)
{
    Census census;
    for (const OpPtr& record : records)
        addToCensus(census, record.get(), 1);
    return census;
}

const Op* recordOrNull(const PagedVector<OpPtr>& records, OpId id)
{
    return id < std::ssize(records) ? records[id].get() : nullptr;
}

MentionIndex::NamesOf namesIn(const PagedVector<OpPtr>& records, std::vector<std::string> (*namesOf)(const Op&))
{
    return [&records, namesOf](OpId id) {
        const Op* record = recordOrNull(records, id);
        return record ? namesOf(*record) : std::vector<std::string>();
    };
}

const tf::AttrValue* colocationAttr(const Op* record)
{
    return record ? record->attrs.find("_class") : nullptr;
}
} // namespace

Graph::Graph(const std::vector<OpPtr>& records)
{
    PagedVector<OpPtr> paged;
    NameIndex names;
    for (const OpPtr& record : records) {
        paged.append(record);
        if (isFoundByName(record.get()))
            names.insert(paged, static_cast<OpId>(paged.size()) - 1);
    }
    *this = Graph(std::move(paged), std::move(names));
}

Graph::Graph(PagedVector<OpPtr> records, NameIndex names)
{
    Tables tables{std::move(records), std::move(names)};
    tables.names.promoteShadowed(tables.records);
    tables.indexUses();
    tables.colocation = {tables.records.size(), namesIn(tables.records, colocatedWith)};
    tables.calls =
        std::make_shared<const MentionIndex>(tables.records.size(), namesIn(tables.records, functionsNamedBy));
    tables.census = censusOf(tables.records);
    m_tables = std::make_shared<const Tables>(std::move(tables));
    assert(isConsistent());
}

void Graph::Tables::indexUses()
{
    const auto limit = static_cast<OpId>(records.size());
    std::vector<int> counts(limit);
    for (OpId id = 0; id < limit; ++id)
        if (records[id])
            for (const Tensor input : records[id]->inputs)
                ++counts[input.op];
    std::vector<std::vector<Use>> lists(limit);
    for (OpId id = 0; id < limit; ++id)
        lists[id].reserve(counts[id]);
    for (OpId id = 0; id < limit; ++id)
        if (records[id])
            for (int slot = 0; const Tensor input : records[id]->inputs)
                lists[input.op].push_back({id, slot++, input.port});
    for (std::vector<Use>& list : lists)
        uses.append(sharedUses(std::move(list)));
}

bool Graph::isConsistent() const
{
    std::int64_t unlistedEdges = 0;
    for (const OpId id : ops()) {
        const auto isRead = [&](const Use& use) {
            return contains(use.op) && use.slot < std::ssize(op(use.op).inputs) &&
                   op(use.op).inputs[use.slot] == Tensor{id, use.port};
        };
        const OpId first = find(op(id).name);
        const bool isNamed = op(id).kind == OpKind::Result || first == id ||
                             (first != noOp && first < id && std::ranges::count(shadowed(), id) == 1);
        const bool usesAscend = std::ranges::adjacent_find(uses(id), std::greater_equal()) == uses(id).end();
        if (!isNamed || op(id).info != infoOfType(op(id).type) || !usesAscend || !std::ranges::all_of(uses(id), isRead))
            return false;
        unlistedEdges += std::ssize(op(id).inputs) - std::ssize(uses(id));
    }
    return unlistedEdges == 0 && census() == censusOf(m_tables->records);
}

std::vector<OpPtr> Graph::records() const
{
    std::vector<OpPtr> all(idLimit());
    for (OpId id = 0; id < idLimit(); ++id)
        all[id] = m_tables->records[id];
    return all;
}

bool Graph::hasSameRecords(const Graph& other) const
{
    const auto recordAt = [](const Graph& graph, OpId id) { return graph.contains(id) ? &graph.op(id) : nullptr; };
    for (OpId id = std::max(idLimit(), other.idLimit()) - 1; id >= 0; --id)
        if (recordAt(*this, id) != recordAt(other, id))
            return false;
    return true;
}

std::vector<OpId> Graph::ops() const
{
    std::vector<OpId> ids;
    ids.reserve(idLimit());
    for (OpId id = 0; id < idLimit(); ++id)
        if (contains(id))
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
    sortDistinct(ids);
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
    if (changes.empty())
        return;
    Tables tables = *m_tables;
    tables.records.growTo(std::ranges::max(changes, {}, &OpChange::id).id + 1);
    tables.uses.growTo(tables.records.size());
    for (const OpChange& change : changes)
        tables.records.edit(change.id) = direction == Direction::Forward ? change.after : change.before;
    tables.reindexNames(m_tables->records, changes);
    tables.reindexMentions(m_tables->records, changes);

    OpSet rewired;
    OpSet producers;
    for (const OpChange& change : changes) {
        const Op* current = contains(change.id) ? &op(change.id) : nullptr;
        const Op* next = tables.records[change.id].get();
        if (!current || !next || current->inputs != next->inputs) {
            rewired.insert(change.id);
            // An op may wait for thousands of others, whose lists need not change with one of its inputs.
            for (const auto& [one, other] : {std::pair(current, next), {next, current}})
                for (std::size_t slot = 0; one && slot < one->inputs.size(); ++slot)
                    if (!other || slot >= other->inputs.size() || other->inputs[slot] != one->inputs[slot])
                        producers.insert(one->inputs[slot].op);
        }
        addToCensus(tables.census, current, -1);
        addToCensus(tables.census, next, 1);
    }
    tables.reindexUses(producers, rewired);
    m_tables = std::make_shared<const Tables>(std::move(tables));
    assert(isConsistent());
}

void Graph::Tables::reindexNames(const PagedVector<OpPtr>& before, std::span<const OpChange> changes)
{
    std::vector<OpId> renamed;
    for (const OpChange& change : changes) {
        const Op* current = recordOrNull(before, change.id);
        const Op* next = records[change.id].get();
        if (current && next && current->name == next->name)
            continue;
        if (isFoundByName(current))
            names.erase(before, change.id);
        if (isFoundByName(next))
            renamed.push_back(change.id);
    }
    for (const OpId id : renamed)
        names.insert(records, id);
    names.promoteShadowed(records);
}

void Graph::Tables::reindexMentions(const PagedVector<OpPtr>& before, std::span<const OpChange> changes)
{
    const MentionIndex::NamesOf formerCallees = namesIn(before, functionsNamedBy);
    const MentionIndex::NamesOf callees = namesIn(records, functionsNamedBy);
    OpSet colocated;
    OpSet callers;
    for (const OpChange& change : changes) {
        if (colocationAttr(recordOrNull(before, change.id)) != colocationAttr(records[change.id].get()))
            colocated.insert(change.id);
        if (formerCallees(change.id) != callees(change.id))
            callers.insert(change.id);
    }
    colocation.update(records.size(), colocated, namesIn(before, colocatedWith), namesIn(records, colocatedWith));
    if (callers.empty())
        return;
    MentionIndex index = *calls;
    index.update(records.size(), callers, formerCallees, callees);
    calls = std::make_shared<const MentionIndex>(std::move(index));
}

std::vector<OpId> Graph::opsColocatedWith(std::span<const std::string> names) const
{
    return m_tables->colocation.find(names, namesIn(m_tables->records, colocatedWith));
}

std::vector<OpId> Graph::opsNaming(const std::string& function) const
{
    return m_tables->calls->find({&function, 1}, namesIn(m_tables->records, functionsNamedBy));
}

void Graph::Tables::reindexUses(const OpSet& producers, const OpSet& rewired)
{
    const std::vector<OpId> ids = producers.ids();
    std::vector<std::vector<Use>> lists(ids.size());
    for (const OpId id : rewired.ids())
        for (int slot = 0; records[id] && slot < std::ssize(records[id]->inputs); ++slot)
            if (const Tensor input = records[id]->inputs[slot]; producers.contains(input.op))
                lists[std::ranges::lower_bound(ids, input.op) - ids.begin()].push_back({id, slot, input.port});
    for (int position = 0; const OpId producer : ids) {
        // No consumer is in both parts, and both are in order.
        std::vector<Use>& list = lists[position++];
        const auto added = std::ssize(list);
        if (uses[producer])
            std::ranges::copy_if(*uses[producer], std::back_inserter(list),
                                 [&](const Use& use) { return !rewired.contains(use.op); });
        std::ranges::inplace_merge(list, list.begin() + added, {}, &Use::op);
        uses.edit(producer) = sharedUses(std::move(list));
    }
}

bool isBackEdge(const Graph& graph, Tensor input, OpId consumer)
{
    return !input.isControl() && isMerge(graph.op(consumer)) && isNextIteration(graph.op(input.op));
}

std::vector<OpId> topologicalOrder(const Graph& graph)
{
    return topologicalOrder(graph, graph.ops());
}

std::vector<OpId> topologicalOrder(const Graph& graph, std::span<const OpId> ops)
{
    std::vector<OpId> order;
    order.reserve(ops.size());
    // For any other op the count starts at 0 and only falls.
    std::vector<int> waiting(graph.idLimit());
    OpSet nextIterations;
    for (const OpId id : ops) {
        const Op& op = graph.op(id);
        waiting[id] =
            isMerge(op) ? std::ranges::count_if(op.inputs, [&](Tensor input) { return !isBackEdge(graph, input, id); })
                        : std::ssize(op.inputs);
        if (isNextIteration(op))
            nextIterations.insert(id);
        if (waiting[id] == 0)
            order.push_back(id);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        const OpId id = order[next];
        const bool mayCloseLoop = nextIterations.contains(id);
        for (const Use& use : graph.uses(id))
            if (!(mayCloseLoop && isBackEdge(graph, {id, use.port}, use.op)) && --waiting[use.op] == 0)
                order.push_back(use.op);
    }
    return order;
}
} // namespace graft
