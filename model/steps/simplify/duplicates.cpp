#include "model/steps/simplify/duplicates.h"

#include "model/graph/ports.h"

#include <QHashFunctions>

namespace graft {
namespace {
bool canBeShared(const WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const bool isRouter = op.type == "Switch" || (op.type == "Enter" && op.attr("is_constant").b());
    return (isPure(op) || isRouter) &&
           std::ranges::none_of(graph.inputs(id), [&](Tensor input) { return isRef(graph.dtype(input)); });
}

/// Its attrs, but for those that only record something.
bool hasAttrsOf(const Op& a, const Op& b)
{
    return std::ranges::all_of(b.attrs, [&](const Attrs::Entry& entry) {
        return entry.first == "_output_shapes" || entry.first == "_class" ||
               sameAttr(*entry.second, a.attr(entry.first));
    });
}

/// Of a long value, only samples: to read all weights in each round would cost more than the rare false match.
std::size_t hashOfValue(const Array& value)
{
    constexpr std::size_t sampleBytes = 128;
    constexpr std::size_t samples = 8;
    std::size_t hash = qHashRange(value.dims().begin(), value.dims().end(), value.dtype());
    const std::string_view bytes = value.bytes();
    for (std::size_t at = 0; at < bytes.size(); at += std::max(sampleBytes, bytes.size() / samples))
        hash = qHashMulti(0, hash, std::hash<std::string_view>()(bytes.substr(at, sampleBytes)));
    for (std::int64_t index = 0; value.kind() == ElementKind::String && index < value.size(); ++index)
        hash = qHashMulti(0, hash, std::hash<std::string>()(value.string(index)));
    return hash;
}
} // namespace

std::vector<Tensor> DuplicateFinder::operandsOf(OpId id) const
{
    std::vector<Tensor> operands = m_graph.inputs(id);
    if (isCommutative(m_graph.op(id)))
        std::ranges::sort(operands);
    return operands;
}

std::size_t DuplicateFinder::hashOf(OpId id) const
{
    const Op& op = m_graph.op(id);
    std::size_t hash =
        qHashRange(m_graph.waits(id).begin(), m_graph.waits(id).end(), std::hash<std::string>()(op.type));
    for (const Tensor operand : operandsOf(id))
        hash = qHashMulti(0, hash, operand.op, operand.port);
    if (const Array* value = m_graph.constant({id, 0}))
        return qHashMulti(0, hash, hashOfValue(*value));
    for (const tf::OpDef::AttrDef& declared : op.definition->attr()) {
        const tf::AttrValue& attr = op.attr(declared.name());
        hash = qHashMulti(0, hash, attr.i(), attr.f(), std::hash<std::string>()(attr.s()));
    }
    return hash;
}

bool DuplicateFinder::areAlike(OpId a, OpId b) const
{
    if (!m_graph.contains(a) || m_graph.op(a).type != m_graph.op(b).type ||
        m_graph.op(a).device != m_graph.op(b).device || m_graph.waits(a) != m_graph.waits(b) ||
        operandsOf(a) != operandsOf(b))
        return false;
    if (m_graph.constant({a, 0}) && m_graph.constant({b, 0}))
        return *m_graph.constant({a, 0}) == *m_graph.constant({b, 0});
    return hasAttrsOf(m_graph.op(a), m_graph.op(b)) && hasAttrsOf(m_graph.op(b), m_graph.op(a));
}

void DuplicateFinder::moveUsers(OpId from, OpId to)
{
    const std::set<Use> readers = m_graph.readers(from);
    for (const OpId waiter : std::set(m_graph.waiters(from))) {
        m_graph.addWait(waiter, to);
        m_graph.removeWait(waiter, from);
    }
    for (const Use& use : readers)
        m_graph.setInput(use.op, use.slot, {to, use.port});
}

bool DuplicateFinder::merge(OpId id)
{
    // Bounds the cost of many values whose samples are all the same.
    constexpr std::size_t mostCompared = 32;
    if (!canBeShared(m_graph, id))
        return false;
    std::vector<OpId>& candidates = m_seen[hashOf(id)];
    const auto twin = std::ranges::find_if(candidates, [&](OpId other) { return other == id || areAlike(other, id); });
    if (twin == candidates.end()) {
        if (candidates.size() < mostCompared)
            candidates.push_back(id);
        return false;
    }
    if (*twin == id || (m_graph.isNamed(id) && m_graph.isNamed(*twin)))
        return false;
    if (m_graph.isNamed(id))
        moveUsers(std::exchange(*twin, id), id);
    else
        moveUsers(id, *twin);
    return true;
}
} // namespace graft
