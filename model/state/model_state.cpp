#include "model/state/model_state.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

#include <ranges>

namespace graft {
namespace {
/// A static table is only ever read by other ops, whatever they are.
bool changesContent(const Resource& resource, const Access& access)
{
    return resource.kind == ResourceKind::StaticTable ? access.fills : access.writes;
}

bool needsContent(const Resource& resource, const Binding& binding)
{
    return resource.kind == ResourceKind::Variable || resource.kind == ResourceKind::StaticTable ||
           binding.wasRestored || binding.wasInitialised || !binding.names.empty();
}
} // namespace

ModelState::ModelState(const Model& model) : m_model(model), m_flow(model), m_bindings(m_flow.resources().size())
{
    const auto bind = [this](const Binding& binding) {
        // Once its op is gone or inlined, a resource is known by its label, or by what took the op's place.
        const ResourceId made = m_flow.madeAt(binding.handle);
        const ResourceId labelled = m_flow.withLabel(binding.label);
        const ResourceId id = made != noResource       ? made
                              : labelled != noResource ? labelled
                                                       : m_flow.carriedBy(binding.handle);
        if (id != noResource && (m_bindings[id].names.empty() || (id == made && !binding.names.empty())))
            m_bindings[id] = binding;
    };
    if (m_bindings.empty())
        return;
    if (model.origin.opened)
        std::ranges::for_each(model.origin.opened->bindings(), bind);
    if (model.stateEdits)
        std::ranges::for_each(model.stateEdits->added, bind);
}

std::string ModelState::describe(ResourceId id) const
{
    constexpr std::array nouns{"variable", "table", "table", "resource"};
    return cat("the ", nouns[static_cast<std::size_t>(resources()[id].kind)], ' ', resources()[id].maker->name);
}

std::vector<OpId> allInitialisers(const Model& model)
{
    const Graph& graph = model.top;
    OpSet found(initialisersOf(model));
    if (model.meta && model.meta->collection_def().contains(tableInitialiserCollection))
        for (const std::string& name : model.meta->collection_def().at(tableInitialiserCollection).node_list().value())
            if (const OpId id = graph.find(splitPort(name).first); id != noOp)
                found.insert(id);
    const auto isRestored = [&](Tensor input) {
        return graph.op(behindIdentities(graph, input).op).has(Trait::Restores);
    };
    for (const OpId id : graph.nodes())
        if (graph.op(id).has(Trait::FillsTable) && std::ranges::none_of(graph.op(id).inputs, isRestored))
            found.insert(id);
    return found.ids();
}

std::vector<OpId> ModelState::initialisersFor(const OpSet& ops) const
{
    std::vector<ResourceId> pending;
    const auto use = [&](const Accesses& accesses) {
        std::ranges::copy(std::views::keys(accesses), std::back_inserter(pending));
    };
    use(m_flow.accessesOf(ops));
    // A handle that is itself fetched is used by whoever fetches it.
    for (ResourceId id = 0; id < std::ssize(resources()); ++id)
        if (ops.contains(resources()[id].handle.op))
            pending.push_back(id);
    if (pending.empty())
        return {};

    std::map<OpId, Accesses> accesses;
    std::map<ResourceId, std::vector<OpId>> writers;
    for (const OpId id : allInitialisers(m_model)) {
        accesses[id] = m_flow.accessesOf(walkBackward(m_model.top, {&id, 1}, {.control = true}));
        for (const auto& [resource, access] : accesses[id])
            if (changesContent(resources()[resource], access))
                writers[resource].push_back(id);
    }
    OpSet needed;
    while (!pending.empty()) {
        const std::vector<OpId> own = std::exchange(writers[pending.back()], {});
        pending.pop_back();
        for (const OpId id : own)
            if (needed.insert(id))
                use(accesses[id]);
    }
    return needed.ids();
}

std::vector<Filling> ModelState::fillings() const
{
    // Saving adds a saver and an init op only to a model that has been edited or converted.
    const bool isDerived = !m_model.origin.capabilities.isServable || isEdited(m_model);
    const bool hasObjects = m_model.meta && m_model.meta->has_object_graph_def();
    const auto accessesBehind = [&](std::vector<OpId> roots) {
        std::erase(roots, noOp);
        return m_flow.accessesOf(walkBackward(m_model.top, roots, {.control = true}));
    };
    Accesses initialising = accessesBehind(isDerived ? allInitialisers(m_model) : initialisersOf(m_model));
    Accesses restoring = accessesBehind({restoreOpOf(m_model)});
    const bool hasSaver = restoreOpOf(m_model) != noOp;
    std::map<ResourceId, StoredNames> restored = restoredNames(m_model, m_flow);

    std::vector<Filling> fillings;
    for (ResourceId id = 0; id < std::ssize(resources()); ++id) {
        const Resource& resource = resources()[id];
        const Binding& own = binding(id);
        const bool isTraced = !own.restoredFrom.empty();
        const bool isRestored = hasSaver ? restoring[id].writes && (!isTraced || restored[id] == own.restoredFrom ||
                                                                    restored[id] == own.names)
                                         : !own.names.empty() && (isDerived || !hasObjects);
        // An initialiser does not make up for content that the checkpoint had.
        const bool isInitialised =
            changesContent(resource, initialising[id]) && (!own.wasRestored || initialising[id].fills);
        const bool isMadeByPython =
            resource.maker->has(Trait::Anonymous) && needsContent(resource, own) && hasObjects && !isDerived;
        const bool isFilledByPython = hasObjects && own.object != noObject && !own.wasRestored && !own.wasInitialised;
        if (!isMadeByPython && (isRestored || isInitialised || !needsContent(resource, own)))
            fillings.push_back(Filling::Complete);
        else
            fillings.push_back(isMadeByPython || isFilledByPython ? Filling::OnlyInPython : Filling::None);
    }
    return fillings;
}
} // namespace graft
