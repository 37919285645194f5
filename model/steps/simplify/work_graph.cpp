#include "model/steps/simplify/work_graph.h"

#include "model/base/text.h"
#include "model/graph/ports.h"

namespace graft {
WorkGraph::WorkGraph(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts)
    : Rewriter(patch)
    , m_protection(protection)
    , m_notes(patch.graph().idLimit())
    , m_hasWrites(!patch.function().empty())
{
    for (const OpId id : patch.graph().ops()) {
        m_notes[id].facts = std::move(facts[id]);
        m_hasWrites = m_hasWrites || (!protection.fixed.contains(id) && op(id).effect() == Effect::Writes);
    }
}

bool WorkGraph::isRead(Tensor tensor) const
{
    return std::ranges::any_of(readers(tensor.op), [&](const Use& use) { return use.port == tensor.port; });
}

const Fact& WorkGraph::fact(Tensor tensor) const
{
    static const Fact unknown;
    const std::vector<Fact>& facts = m_notes[tensor.op].facts;
    return tensor.port < std::ssize(facts) ? facts[tensor.port] : unknown;
}

const Array* WorkGraph::constant(Tensor tensor)
{
    Notes& notes = m_notes[tensor.op];
    if (!isConst(op(tensor.op)) || tensor.port != 0 || m_protection.fed.contains(tensor.op))
        return nullptr;
    if (!notes.value)
        notes.value = std::make_unique<std::optional<Array>>(constantValue(op(tensor.op)));
    return *notes.value ? &**notes.value : nullptr;
}

bool WorkGraph::isOpen(OpId id) const
{
    const Op& own = op(id);
    return !m_protection.fixed.contains(id) && !m_protection.fed.contains(id) &&
           inputCount(own) == std::ssize(inputs(id));
}

bool WorkGraph::isNamed(OpId id) const
{
    return m_protection.kept.contains(id) || m_protection.named.contains(id);
}

bool WorkGraph::isPrivate(OpId id) const
{
    return readers(id).size() == 1 && waiters(id).empty() && !isNamed(id) && isOpen(id);
}

bool WorkGraph::mayBeOverwritten(Tensor tensor) const
{
    // A damaged graph may have a cycle.
    for (int left = m_hasWrites ? std::ssize(m_notes) : 0; left > 0 && !isFree(tensor.op); --left) {
        if (isRef(dtype(tensor)))
            return true;
        const Op& source = op(tensor.op);
        const bool forwards = source.has(Trait::PassesInputs) || source.has(Trait::KeepsValue) ||
                              source.has(Trait::RoutesControl) || source.has(Trait::Reshapes) ||
                              source.is({"Slice", "StridedSlice"});
        const int slot = source.type == "IdentityN" ? tensor.port : 0;
        if (!forwards || source.is({"Snapshot", "DeepCopy"}) || slot >= std::ssize(inputs(tensor.op)))
            break;
        tensor = inputs(tensor.op)[slot];
    }
    return false;
}

void WorkGraph::judge(OpId id)
{
    const Op& own = op(id);
    const bool isHarmless = isPure(own) || own.has(Trait::Feedable) || own.kind == OpKind::Argument ||
                            (!m_hasWrites && own.effect() == Effect::Reads);
    m_notes[id].isFree = isHarmless &&
                         std::ranges::all_of(inputs(id), [&](Tensor input) { return isFree(input.op); }) &&
                         std::ranges::all_of(waits(id), [&](OpId other) { return isFree(other); });
}

void WorkGraph::noteChanged(OpId id, bool isNew)
{
    m_notes.resize(std::max<std::size_t>(m_notes.size(), id + 1));
    m_notes[id].value.reset();
    if (isNew && isConst(op(id))) {
        m_notes[id].facts = {{shapeFromProto(op(id).attr("value").tensor().tensor_shape())}};
        judge(id);
    }
}

bool WorkGraph::mayGo(Tensor edge)
{
    return waiters(edge.op).empty() && !m_protection.kept.contains(edge.op);
}

OpId WorkGraph::knownPivot(Tensor tensor, OpId waiter) const
{
    for (const Use& use : readers(tensor.op))
        if (use.port == tensor.port && use.op != waiter && isIdentity(op(use.op)) && waits(use.op).empty() &&
            isOpen(use.op))
            return use.op;
    return noOp;
}

Tensor WorkGraph::addConstant(OpId reader, const char* role, const Array& value, bool isRepeated)
{
    Op made = makeConst(cat(op(reader).name, '/', role), value.toProto(isRepeated));
    for (const OpId other : waitsForLoopOf(inputs(reader).empty() ? std::vector{Tensor{reader, 0}} : inputs(reader)))
        made.inputs.push_back({other, controlPort});
    return {add(std::move(made), reader), 0};
}

void WorkGraph::setConstant(OpId id, int slot, const Array& value)
{
    const OpId old = inputs(id)[slot].op;
    Op made = makeConst(op(old).name, value.toProto());
    if (isPrivate(old)) {
        replace(old, std::move(made));
        m_notes[old].facts = {{value.dims()}};
        return;
    }
    for (const OpId other : waits(old))
        made.inputs.push_back({other, controlPort});
    setInput(id, slot, {add(std::move(made), old), 0});
}
} // namespace graft
