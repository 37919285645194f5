#include "model/edit/rewriter.h"

#include "model/graph/branches.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/state/meta_references.h"

namespace graft {
namespace {
template <typename Part>
std::unique_ptr<Part>& entryOf(std::vector<std::unique_ptr<Part>>& parts, OpId id)
{
    if (id >= std::ssize(parts))
        parts.resize(id + 1);
    return parts[id];
}
} // namespace

Rewriter::Sources& Rewriter::sources(OpId id) const
{
    std::unique_ptr<Sources>& known = entryOf(m_sources, id);
    if (known)
        return *known;
    known = std::make_unique<Sources>();
    for (const Tensor input : op(id).inputs) {
        if (input.isControl()) {
            known->waits.insert(input.op);
        } else {
            known->inputs.push_back(input);
            known->isOrderly = known->waits.empty();
        }
    }
    return *known;
}

Rewriter::Users& Rewriter::users(OpId id) const
{
    std::unique_ptr<Users>& known = entryOf(m_users, id);
    if (known)
        return *known;
    known = std::make_unique<Users>();
    const Graph& graph = m_patch.graph();
    for (Use use : graph.contains(id) ? graph.uses(id) : std::span<const Use>()) {
        if (use.isControl()) {
            known->waiters.insert(known->waiters.end(), use.op);
            continue;
        }
        if (use.slot > 0 && !sources(use.op).isOrderly)
            use.slot -= std::ranges::count_if(std::span(graph.op(use.op).inputs).first(use.slot), &Tensor::isControl);
        known->readers.insert(known->readers.end(), use);
    }
    return *known;
}

bool Rewriter::commit()
{
    for (const OpId id : std::exchange(m_rewired, {}).ids()) {
        if (!contains(id))
            continue;
        std::vector<Tensor>& all = m_patch.edit(id).inputs;
        all = inputs(id);
        for (const OpId other : waits(id))
            all.push_back({other, controlPort});
    }
    m_patch.commit();
    m_sources.clear();
    m_users.clear();
    m_frames.reset();
    m_namedByMeta.reset();
    return std::exchange(m_hasChanged, false);
}

DType Rewriter::dtype(Tensor tensor) const
{
    return op(tensor.op).kind == OpKind::Node ? outputType(op(tensor.op), tensor.port) : m_patch.graph().dtype(tensor);
}

bool Rewriter::isInLoop(OpId id)
{
    if (!m_frames)
        m_frames.emplace(m_patch.graph());
    return m_patch.graph().contains(id) ? m_frames->outputFrame(id) != LoopFrames::root : m_addedInLoops.contains(id);
}

void Rewriter::link(OpId id, int slot)
{
    const Tensor input = inputs(id)[slot];
    users(input.op).readers.insert({id, slot, input.port});
}

void Rewriter::unlink(OpId id, int slot)
{
    const Tensor input = inputs(id)[slot];
    users(input.op).readers.erase({id, slot, input.port});
}

OpId Rewriter::add(Op made, OpId beside)
{
    made.name = m_patch.freeName(made.name);
    made.device = beside == noOp ? made.device : op(beside).device;
    const OpId id = m_patch.add(std::move(made));
    if (beside != noOp && isInLoop(beside))
        m_addedInLoops.insert(id);
    for (int slot = 0; slot < std::ssize(inputs(id)); ++slot)
        link(id, slot);
    for (const OpId other : waits(id))
        users(other).waiters.insert(id);
    ++m_growth;
    m_hasChanged = true;
    noteChanged(id, true);
    return id;
}

Op& Rewriter::edit(OpId id)
{
    m_hasChanged = true;
    noteChanged(id, false);
    return m_patch.edit(id);
}

void Rewriter::replace(OpId id, Op replacement)
{
    std::ignore = sources(id);
    Op& draft = edit(id);
    replacement.name = std::move(draft.name);
    replacement.device = std::move(draft.device);
    draft = std::move(replacement);
    setInputs(id, std::exchange(draft.inputs, {}));
}

std::vector<Tensor> Rewriter::detach(OpId id)
{
    for (int slot = 0; slot < std::ssize(inputs(id)); ++slot)
        unlink(id, slot);
    std::vector<Tensor> edges = std::exchange(sources(id).inputs, {});
    for (const OpId other : std::exchange(sources(id).waits, {})) {
        users(other).waiters.erase(id);
        edges.push_back({other, controlPort});
    }
    for (const OpId waiter : std::exchange(users(id).waiters, {})) {
        sources(waiter).waits.erase(id);
        m_rewired.insert(waiter);
    }
    m_patch.remove(id);
    --m_growth;
    m_hasChanged = true;
    return edges;
}

void Rewriter::remove(OpId id)
{
    for (const Tensor edge : detach(id))
        noteLost(edge);
}

void Rewriter::setInput(OpId id, int slot, Tensor tensor)
{
    m_rewired.insert(id);
    m_hasChanged = true;
    unlink(id, slot);
    const Tensor old = std::exchange(sources(id).inputs[slot], tensor);
    link(id, slot);
    noteLost(old);
}

void Rewriter::setInputs(OpId id, std::span<const Tensor> newInputs)
{
    m_rewired.insert(id);
    m_hasChanged = true;
    for (int slot = 0; slot < std::ssize(inputs(id)); ++slot)
        unlink(id, slot);
    const std::vector<Tensor> old = std::exchange(sources(id).inputs, {});
    for (const Tensor input : newInputs) {
        if (input.isControl()) {
            addWait(id, input.op);
        } else {
            sources(id).inputs.push_back(input);
            link(id, std::ssize(inputs(id)) - 1);
        }
    }
    for (const Tensor input : old)
        noteLost(input);
}

void Rewriter::redirect(Tensor from, Tensor to)
{
    for (const Use& use : std::vector(readers(from.op).begin(), readers(from.op).end()))
        if (use.port == from.port)
            setInput(use.op, use.slot, to);
}

void Rewriter::becomeIdentity(OpId id, Tensor tensor)
{
    for (const Tensor input : inputs(id))
        if (input != tensor)
            dependOn(id, input);
    replace(id, makeIdentity({}, tensor, baseType(dtype({id, 0}))));
}

void Rewriter::addWait(OpId id, OpId other)
{
    if (!sources(id).waits.insert(other).second)
        return;
    users(other).waiters.insert(id);
    m_rewired.insert(id);
    m_hasChanged = true;
}

void Rewriter::removeWait(OpId id, OpId other)
{
    sources(id).waits.erase(other);
    users(other).waiters.erase(id);
    m_rewired.insert(id);
    m_hasChanged = true;
    noteLost({other, controlPort});
}

void Rewriter::removeWaits(OpId id)
{
    while (!waits(id).empty())
        removeWait(id, *waits(id).begin());
}

void Rewriter::inheritWaits(OpId id, OpId from)
{
    for (const OpId other : waits(from))
        addWait(id, other);
}

OpId Rewriter::knownPivot(Tensor tensor, OpId /*waiter*/) const
{
    // Any other reader may be about to read what waits for it.
    return m_pivots.contains(tensor) && contains(m_pivots.at(tensor)) ? m_pivots.at(tensor) : noOp;
}

OpId Rewriter::pivotOf(Tensor tensor, OpId waiter)
{
    if (!isSwitch(op(tensor.op)))
        return tensor.op;
    if (const OpId known = knownPivot(tensor, waiter); known != noOp)
        return known;
    return m_pivots[tensor] = add(makeIdentity(op(tensor.op).name + "/pivot", tensor, dtype(tensor)), tensor.op);
}

std::vector<OpId> Rewriter::waitsFor(Tensor tensor, OpId waiter)
{
    if (isFree(tensor.op))
        return {};
    if (isConst(op(tensor.op)))
        return {waits(tensor.op).begin(), waits(tensor.op).end()};
    return {pivotOf(tensor, waiter)};
}

void Rewriter::dependOn(OpId id, Tensor tensor)
{
    for (const OpId other : waitsFor(tensor, id))
        addWait(id, other);
}

std::vector<OpId> Rewriter::waitsForLoopOf(std::span<const Tensor> tensors)
{
    // A constant's waits hold nothing else back.
    std::optional<Tensor> best;
    for (const Tensor tensor : tensors)
        if (isInLoop(tensor.op) && (!best || (isConst(op(tensor.op)) && !isConst(op(best->op)))))
            best = tensor;
    return best ? waitsFor(*best) : std::vector<OpId>();
}

void Rewriter::discard(OpId id)
{
    m_discarded.insert(id);
    loosen(id);
}

bool Rewriter::mayGo(Tensor edge)
{
    const OpId id = edge.op;
    const Op& own = op(id);
    // A TensorFlow 2 function waits for all its reads of variables, which does not make them needed.
    const bool isMereRead =
        !m_patch.function().empty() && own.has(Trait::GivesVariableValue) && !isBranchPivot(m_patch.graph(), id);
    if (own.kind != OpKind::Node || own.has(Trait::Feedable) || isVariable(own) || m_kept.contains(id) ||
        (!waiters(id).empty() && !isMereRead))
        return false;
    if (!m_namedByMeta)
        m_namedByMeta = opsNamedByMeta(m_patch);
    return !m_namedByMeta->contains(id) &&
           (m_discarded.contains(id) ||
            (!edge.isControl() && !own.has(Trait::RoutesControl) && !m_effects.hasEffect(own)));
}

void Rewriter::release(Tensor edge)
{
    for (std::vector<Tensor> pending{edge}; !pending.empty();) {
        const Tensor lost = pending.back();
        pending.pop_back();
        if (contains(lost.op) && readers(lost.op).empty() && mayGo(lost))
            std::ranges::copy(detach(lost.op), std::back_inserter(pending));
    }
}

void Rewriter::removeLeftovers()
{
    commit();
    for (const Tensor edge : std::exchange(m_loose, {}))
        release(edge);
    commit();
}

OpSet opsNamedByMeta(const PatchBuilder& patch)
{
    OpSet named;
    if (patch.model().meta && patch.function().empty())
        visitMetaReferences(*patch.model().meta, [&](const MetaReference& reference) {
            const OpId id = patch.graph().find(splitPort(reference.name).first);
            if (id != noOp && reference.part.kind != MetaPart::Kind::Context)
                named.insert(id);
        });
    return named;
}
} // namespace graft
