#include "model/edit/patch_builder.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/held_outputs.h"
#include "model/edit/references.h"
#include "model/edit/stale_shapes.h"
#include "model/edit/validation.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/platform/held_file.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"

#include <algorithm>

namespace graft {
PatchBuilder::PatchBuilder(const Model& model, std::string function, Progress progress)
    : m_original(model)
    , m_model(model)
    , m_function(std::move(function))
    , m_graph(model.graph(m_function))
    , m_progress(std::move(progress))
    , m_nextId(m_graph.idLimit())
{
}

void PatchBuilder::enter(std::string function)
{
    commit();
    m_graph = m_model.graph(function);
    m_function = std::move(function);
    m_nextId = m_graph.idLimit();
    m_lastSuffix.clear();
}

std::shared_ptr<Op>& PatchBuilder::draftOf(OpId id)
{
    m_pending.insert(id);
    return m_drafts[id];
}

const Op& PatchBuilder::op(OpId id) const
{
    return m_pending.contains(id) && m_drafts.at(id) ? *m_drafts.at(id) : m_graph.op(id);
}

bool PatchBuilder::isRemoved(OpId id) const
{
    return m_pending.contains(id) ? !m_drafts.at(id) : !m_graph.contains(id);
}

Op& PatchBuilder::edit(OpId id)
{
    if (isRemoved(id))
        throw std::logic_error("a step edits an op that it has removed");
    std::shared_ptr<Op>& pending = draftOf(id);
    if (!pending)
        pending = std::make_shared<Op>(m_graph.op(id));
    return *pending;
}

bool PatchBuilder::keepsName(OpId holder, const std::string& name) const
{
    return holder != noOp && !isRemoved(holder) && op(holder).name == name;
}

bool PatchBuilder::isFree(const std::string& name) const
{
    return !keepsName(m_graph.find(name), name) && !m_addedNames.contains(name);
}

std::string PatchBuilder::freeName(const std::string& wanted)
{
    std::string name = wanted;
    while (!isFree(name))
        name = cat(wanted, '_', ++m_lastSuffix[wanted]);
    return name;
}

OpId PatchBuilder::add(Op op)
{
    const OpId holder = m_graph.find(op.name);
    const bool mends = holder != noOp && !isRemoved(holder) && this->op(holder).kind == OpKind::Missing;
    if (op.kind != OpKind::Result) {
        const bool isTaken = keepsName(holder, op.name) || !m_addedNames.insert(op.name).second;
        if (isTaken && !mends)
            throw Refusal(cat("there is already an op named ", op.name));
    }
    const OpId id = mends && op.kind != OpKind::Result ? holder : m_nextId++;
    draftOf(id) = std::make_shared<Op>(std::move(op));
    return id;
}

OpId PatchBuilder::copy(OpId original, std::string name)
{
    Op duplicate = op(original);
    duplicate.name = std::move(name);
    const OpId id = add(std::move(duplicate));
    m_edits[m_function].originals[id] = original;
    return id;
}

void PatchBuilder::remove(OpId id)
{
    draftOf(id) = nullptr;
}

void PatchBuilder::redirectConsumers(Tensor from, Tensor to)
{
    for (const Use& use : m_graph.uses(from))
        if (!isRemoved(use.op))
            setInput(use, to);
}

template <typename Part>
Part& PatchBuilder::editPart(std::shared_ptr<const Part>& part)
{
    commit();
    const auto copy = part ? std::make_shared<Part>(*part) : std::make_shared<Part>();
    part = copy;
    return *copy;
}

tf::GraphDef& PatchBuilder::editGraphHeader()
{
    return editPart(m_model.graphHeader);
}

tf::MetaGraphDef& PatchBuilder::editMeta()
{
    return editPart(m_model.meta);
}

void PatchBuilder::setMeta(tf::MetaGraphDef meta)
{
    m_model.meta = std::make_shared<const tf::MetaGraphDef>(std::move(meta));
}

void PatchBuilder::setOutputs(HeldOutputs outputs)
{
    m_model.outputs = std::make_shared<const HeldOutputs>(std::move(outputs));
}

StateEdits& PatchBuilder::editStateEdits()
{
    return editPart(m_model.stateEdits);
}

StoredValues& PatchBuilder::editValues()
{
    return editPart(m_model.values);
}

FolderFiles& PatchBuilder::editFiles()
{
    return editPart(m_model.files);
}

void PatchBuilder::setFunction(Function function)
{
    commit();
    m_model.library.set(std::make_shared<const Function>(std::move(function)));
    enter(m_function);
}

void PatchBuilder::removeFunctionsIf(const std::function<bool(const Function&)>& isRemoved)
{
    commit();
    m_model.library.removeIf(
        [&](const Function& function) { return function.name() != m_function && isRemoved(function); });
    std::erase_if(m_edits,
                  [this](const auto& entry) { return !entry.first.empty() && !m_model.library.find(entry.first); });
}

void PatchBuilder::standsFor(Tensor from, Tensor to)
{
    m_report.moved.emplace_back(tensorName(m_graph, from), cat(op(to.op).name, ':', to.port));
}

void PatchBuilder::detachRemoved()
{
    OpSet readers = m_pending;
    for (const OpId id : m_pending.ids())
        if (isRemoved(id) && m_graph.contains(id))
            for (const Use& use : m_graph.uses(id))
                readers.insert(use.op);
    const auto isGone = [this](Tensor input) { return isRemoved(input.op); };
    for (const OpId id : readers.ids()) {
        if (isRemoved(id) || std::ranges::none_of(op(id).inputs, isGone))
            continue;
        for (const Tensor input : op(id).dataInputs())
            if (isGone(input))
                throw Refusal(cat(op(id).name, " still reads ",
                                  m_graph.contains(input.op) ? tensorName(m_graph, input) : "a removed op"));
        std::erase_if(edit(id).inputs, isGone);
    }
}

void PatchBuilder::removeUnreadMissing()
{
    const std::vector<OpId> pending = m_pending.ids();
    OpSet formerInputs;
    for (const OpId id : pending)
        if (m_graph.contains(id) && (!m_drafts[id] || m_drafts[id]->inputs != m_graph.op(id).inputs))
            for (const Tensor input : m_graph.op(id).inputs)
                formerInputs.insert(input.op);
    OpSet candidates;
    for (const OpId id : formerInputs.ids())
        if (!isRemoved(id) && op(id).kind == OpKind::Missing)
            candidates.insert(id);
    for (const OpId id : pending)
        if (m_drafts[id] && !candidates.empty())
            for (const Tensor input : m_drafts[id]->inputs)
                candidates.erase(input.op);
    for (const OpId id : candidates.ids())
        if (std::ranges::all_of(m_graph.uses(id), [this](const Use& use) { return m_pending.contains(use.op); }))
            remove(id);
}

void PatchBuilder::requireDistinctNames(std::span<const OpChange> changes) const
{
    if (m_graph.shadowed().empty())
        return;
    std::unordered_set<std::string_view> newNames;
    for (const OpChange& change : changes)
        if (change.after && (!change.before || change.before->name != change.after->name))
            newNames.insert(change.after->name);
    // Edges are ids here but names in the file, where an op that shares its name cannot be told from the first.
    for (const OpId id : m_graph.shadowed()) {
        const std::string& name = m_graph.op(id).name;
        if (newNames.contains(name))
            throw Refusal(cat("there is already an op named ", name));
        if (!m_graph.uses(id).empty())
            throw Refusal(
                cat("no input can name ", opName(m_graph, id), ", since an earlier op has its name (rename it first)"));
    }
}

void PatchBuilder::commit()
{
    m_progress.throwIfCancelled();
    if (m_pending.empty())
        return;
    detachRemoved();
    removeUnreadMissing();
    std::vector<OpChange> changes;
    changes.reserve(m_pending.size());
    std::map<OpId, OpPtr>& before = m_edits[m_function].before;
    for (const OpId id : std::exchange(m_pending, {}).ids()) {
        std::shared_ptr<Op> record = std::move(m_drafts[id]);
        if (record && record->kind == OpKind::Node)
            record->definition = m_model.definition(record->type);
        changes.push_back({id, m_graph.record(id), std::move(record)});
        before.try_emplace(before.end(), id, changes.back().before);
    }
    m_drafts = decltype(m_drafts)();
    m_addedNames.clear();
    m_graph.apply(changes, Direction::Forward);
    if (m_function.empty())
        m_model.top = m_graph;
    else
        m_model.library.set(
            std::make_shared<const Function>(Function{m_model.library.find(m_function)->header, m_graph}));
    requireDistinctNames(changes);
}

Patch PatchBuilder::finish(bool force)
{
    commit();
    dropStaleShapes(*this);
    followReferences(*this);
    commit();
    followOutputs(*this);
    validateEdits(*this, force);

    Patch patch{{}, m_original, m_model};
    for (const auto& [id, before] : m_edits[{}].before) {
        const OpPtr after = m_model.top.record(id);
        if (before != after)
            patch.ops.push_back({id, before, after});
    }
    return patch;
}
} // namespace graft
