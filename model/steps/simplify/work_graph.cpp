#include "model/steps/simplify/work_graph.h"

#include "model/base/text.h"
#include "model/graph/loop_frames.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
bool mayWrite(const Op& op)
{
    return op.kind == OpKind::Node && !isPure(op) && !onlyObserves(op) && !op.has(Trait::Feedable) &&
           !op.has(Trait::RoutesControl) && !op.is({"Assert", "CheckNumerics", "EnsureShape", "Print", "PrintV2"});
}
} // namespace

WorkGraph::WorkGraph(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts)
    : m_patch(patch)
    , m_protection(protection)
    , m_nodes(patch.graph().idLimit())
    , m_hasWrites(!patch.function().empty())
{
    const Graph& graph = patch.graph();
    const LoopFrames frames(graph);
    for (const OpId id : graph.ops()) {
        Node& node = m_nodes[id];
        node.op = &graph.op(id);
        node.facts = std::move(facts[id]);
        node.isInLoop = frames.inputFrame(id) != LoopFrames::root;
        for (const Tensor input : node.op->inputs) {
            if (input.isControl()) {
                node.waits.insert(input.op);
                m_nodes[input.op].waiters.insert(m_nodes[input.op].waiters.end(), id);
            } else {
                node.inputs.push_back(input);
                link(id, std::ssize(node.inputs) - 1);
            }
        }
        m_hasWrites = m_hasWrites || (!protection.fixed.contains(id) && mayWrite(*node.op));
        ++m_size;
    }
}

bool WorkGraph::commit()
{
    for (const OpId id : m_touched.ids()) {
        if (!contains(id))
            continue;
        std::vector<Tensor>& inputs = m_patch.edit(id).inputs;
        inputs = m_nodes[id].inputs;
        for (const OpId other : waits(id))
            inputs.push_back({other, controlPort});
    }
    m_patch.commit();
    return !m_touched.empty();
}

void WorkGraph::link(OpId id, int slot)
{
    const Tensor input = inputs(id)[slot];
    m_nodes[input.op].readers.insert(m_nodes[input.op].readers.end(), {id, slot, input.port});
}

void WorkGraph::unlink(OpId id, int slot)
{
    const Tensor input = inputs(id)[slot];
    m_nodes[input.op].readers.erase({id, slot, input.port});
}

bool WorkGraph::isRead(Tensor tensor) const
{
    return std::ranges::any_of(readers(tensor.op), [&](const Use& use) { return use.port == tensor.port; });
}

DType WorkGraph::dtype(Tensor tensor) const
{
    return op(tensor.op).kind == OpKind::Argument ? op(tensor.op).attr("T").type()
                                                  : outputType(op(tensor.op), tensor.port);
}

const Fact& WorkGraph::fact(Tensor tensor) const
{
    static const Fact unknown;
    const std::vector<Fact>& facts = m_nodes[tensor.op].facts;
    return tensor.port < std::ssize(facts) ? facts[tensor.port] : unknown;
}

const Array* WorkGraph::constant(Tensor tensor)
{
    Node& node = m_nodes[tensor.op];
    if (!isConst(*node.op) || tensor.port != 0 || m_protection.fed.contains(tensor.op))
        return nullptr;
    if (!node.value)
        node.value = std::make_unique<std::optional<Array>>(constantValue(*node.op));
    return *node.value ? &**node.value : nullptr;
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
    for (int left = m_hasWrites ? m_size : 0; left > 0 && !isFree(tensor.op); --left) {
        if (isRef(dtype(tensor)))
            return true;
        const Op& source = op(tensor.op);
        const bool forwards = source.has(Trait::PassesInputs) || source.has(Trait::KeepsValue) ||
                              source.has(Trait::RoutesControl) ||
                              source.is({"Reshape", "Squeeze", "ExpandDims", "Slice", "StridedSlice"});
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
    const bool isHarmless =
        isPure(own) || own.has(Trait::Feedable) || own.kind == OpKind::Argument || (!m_hasWrites && onlyObserves(own));
    m_nodes[id].isFree = isHarmless &&
                         std::ranges::all_of(inputs(id), [&](Tensor input) { return isFree(input.op); }) &&
                         std::ranges::all_of(waits(id), [&](OpId other) { return isFree(other); });
}

Op& WorkGraph::edit(OpId id)
{
    m_touched.insert(id);
    Op& draft = m_patch.edit(id);
    m_nodes[id].op = &draft;
    m_nodes[id].value.reset();
    return draft;
}

void WorkGraph::replace(OpId id, Op replacement)
{
    std::vector<Tensor> newInputs = std::exchange(replacement.inputs, {});
    Op& draft = edit(id);
    replacement.name = std::move(draft.name);
    replacement.device = std::move(draft.device);
    draft = std::move(replacement);
    setInputs(id, std::move(newInputs));
}

void WorkGraph::setAttr(OpId id, std::string_view key, tf::AttrValue value)
{
    edit(id).attrs.set(key, std::move(value));
}

void WorkGraph::setInput(OpId id, int slot, Tensor tensor)
{
    m_touched.insert(id);
    unlink(id, slot);
    const Tensor old = std::exchange(m_nodes[id].inputs[slot], tensor);
    link(id, slot);
    release(old.op);
}

void WorkGraph::setInputs(OpId id, std::vector<Tensor> newInputs)
{
    m_touched.insert(id);
    for (int slot = 0; slot < std::ssize(inputs(id)); ++slot)
        unlink(id, slot);
    const std::vector<Tensor> old = std::exchange(m_nodes[id].inputs, std::move(newInputs));
    for (int slot = 0; slot < std::ssize(inputs(id)); ++slot)
        link(id, slot);
    for (const Tensor input : old)
        release(input.op);
}

void WorkGraph::redirect(Tensor from, Tensor to)
{
    for (const Use& use : std::vector(readers(from.op).begin(), readers(from.op).end()))
        if (use.port == from.port)
            setInput(use.op, use.slot, to);
}

void WorkGraph::addWait(OpId id, OpId other)
{
    if (m_nodes[id].waits.insert(other).second)
        m_touched.insert(id);
    m_nodes[other].waiters.insert(id);
}

void WorkGraph::removeWait(OpId id, OpId other)
{
    m_touched.insert(id);
    m_nodes[id].waits.erase(other);
    m_nodes[other].waiters.erase(id);
    release(other);
}

void WorkGraph::inheritWaits(OpId id, OpId from)
{
    for (const OpId other : waits(from))
        addWait(id, other);
}

OpId WorkGraph::pivotOf(Tensor tensor, OpId beside)
{
    // A wait for a Switch itself would end on either branch.
    if (!isSwitch(op(tensor.op)))
        return tensor.op;
    for (const Use& use : readers(tensor.op))
        if (use.port == tensor.port && use.op != beside && isIdentity(op(use.op)) && waits(use.op).empty() &&
            isOpen(use.op))
            return use.op;
    return add(makeIdentity(op(tensor.op).name + "/pivot", tensor, baseType(dtype(tensor))), tensor.op);
}

void WorkGraph::dependOn(OpId id, Tensor tensor)
{
    if (isFree(tensor.op))
        return;
    if (isConst(op(tensor.op)))
        inheritWaits(id, tensor.op);
    else
        addWait(id, pivotOf(tensor, id));
}

OpId WorkGraph::add(Op made, OpId beside)
{
    std::vector<Tensor> newInputs = std::exchange(made.inputs, {});
    made.name = m_patch.freeName(made.name);
    made.device = op(beside).device;
    const OpId id = m_patch.add(std::move(made));
    m_nodes.resize(std::max<std::size_t>(m_nodes.size(), id + 1));
    m_nodes[id].isInLoop = m_nodes[beside].isInLoop;
    edit(id);
    setInputs(id, std::move(newInputs));
    ++m_size;
    return id;
}

Tensor WorkGraph::addConstant(OpId reader, const char* role, const Array& value, bool isRepeated)
{
    const OpId id = add(makeConst(cat(op(reader).name, '/', role), value.toProto(isRepeated)), reader);
    m_nodes[id].facts = {{value.dims()}};
    // Only a wait puts a constant in a loop's frame.
    if (m_nodes[reader].isInLoop) {
        const auto fixed = std::ranges::find_if(inputs(reader), [&](Tensor input) { return isConst(op(input.op)); });
        if (inputs(reader).empty())
            inheritWaits(id, reader);
        else
            dependOn(id, fixed != inputs(reader).end() ? *fixed : inputs(reader)[0]);
    }
    judge(id);
    return {id, 0};
}

void WorkGraph::setConstant(OpId id, int slot, const Array& value)
{
    const OpId old = inputs(id)[slot].op;
    if (isPrivate(old)) {
        replace(old, makeConst({}, value.toProto()));
        m_nodes[old].facts = {{value.dims()}};
        return;
    }
    const OpId fresh = add(makeConst(op(old).name, value.toProto()), old);
    m_nodes[fresh].facts = {{value.dims()}};
    inheritWaits(fresh, old);
    judge(fresh);
    setInput(id, slot, {fresh, 0});
}

void WorkGraph::becomeIdentity(OpId id, Tensor tensor)
{
    for (const Tensor input : inputs(id))
        if (input != tensor)
            dependOn(id, input);
    replace(id, makeIdentity({}, tensor, baseType(dtype({id, 0}))));
}

void WorkGraph::release(OpId first)
{
    for (std::vector<OpId> pending{first}; !pending.empty();) {
        const OpId id = pending.back();
        pending.pop_back();
        Node& node = m_nodes[id];
        if (!node.op || !node.readers.empty() || !node.waiters.empty() || m_protection.kept.contains(id))
            continue;
        for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
            unlink(id, slot);
            pending.push_back(node.inputs[slot].op);
        }
        for (const OpId other : node.waits) {
            m_nodes[other].waiters.erase(id);
            pending.push_back(other);
        }
        node = {};
        m_patch.remove(id);
        m_touched.insert(id);
        --m_size;
    }
}
} // namespace graft
