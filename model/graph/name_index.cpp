#include "model/graph/name_index.h"

#include <algorithm>
#include <utility>

namespace graft {
namespace {
std::uint32_t hashOfName(std::string_view name)
{
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}
} // namespace

std::size_t NameIndex::probe(Records records, std::string_view name, std::uint32_t hash) const
{
    const std::size_t mask = m_slots.size() - 1;
    std::size_t at = hash & mask;
    while (m_slots[at].op != noOp && (m_slots[at].hash != hash || records[m_slots[at].op]->name != name))
        at = (at + 1) & mask;
    return at;
}

OpId NameIndex::find(Records records, std::string_view name) const
{
    return m_slots[probe(records, name, hashOfName(name))].op;
}

void NameIndex::grow()
{
    const PagedVector<Slot> old = std::exchange(m_slots, PagedVector<Slot>(m_slots.size() * 2));
    const std::size_t mask = m_slots.size() - 1;
    for (const Slot slot : old) {
        if (slot.op == noOp)
            continue;
        std::size_t at = slot.hash & mask;
        while (m_slots[at].op != noOp)
            at = (at + 1) & mask;
        m_slots.edit(at) = slot;
    }
}

void NameIndex::insert(Records records, OpId op)
{
    if (2 * m_used >= m_slots.size())
        grow();
    const std::uint32_t hash = hashOfName(records[op]->name);
    Slot& slot = m_slots.edit(probe(records, records[op]->name, hash));
    if (slot.op == noOp) {
        slot = {hash, op};
        ++m_used;
    } else {
        m_shadowed.push_back(std::max(slot.op, op));
        slot.op = std::min(slot.op, op);
    }
}

void NameIndex::erase(Records records, OpId op)
{
    std::size_t hole = probe(records, records[op]->name, hashOfName(records[op]->name));
    if (m_slots[hole].op != op)
        return; // It is shadowed, and promoteShadowed will drop it.
    // Later entries of the run move back, so that no probe stops short at the hole.
    const std::size_t mask = m_slots.size() - 1;
    for (std::size_t at = (hole + 1) & mask; m_slots[at].op != noOp; at = (at + 1) & mask) {
        if (((at - m_slots[at].hash) & mask) >= ((at - hole) & mask)) {
            m_slots.edit(hole) = m_slots[at];
            hole = at;
        }
    }
    m_slots.edit(hole) = {};
    --m_used;
}

void NameIndex::promoteShadowed(Records records)
{
    for (const OpId op : std::exchange(m_shadowed, {}))
        if (records[op] && find(records, records[op]->name) != op)
            insert(records, op);
    std::ranges::sort(m_shadowed, {},
                      [&](OpId op) { return std::pair<std::string_view, OpId>(records[op]->name, op); });
    m_shadowed.erase(std::ranges::unique(m_shadowed).begin(), m_shadowed.end());
}
} // namespace graft
