#include "model/state/bindings.h"

#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/messages.h"
#include "model/state/methods.h"
#include "model/state/object_graph.h"
#include "model/state/serving.h"
#include "model/state/stored_objects.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
class Binder {
public:
    explicit Binder(const Model& model) : m_model(model), m_objects(model.meta->object_graph_def()), m_flow(model)
    {
        for (const Resource& resource : m_flow.resources())
            m_bindings.push_back({resource.handle, resource.label});
    }

    std::vector<Binding> run()
    {
        if (m_bindings.empty())
            return {};
        bindToSaver();
        bindToCollections();
        pairByCalls();
        pairByLabels();
        for (const std::string& key : signatureKeys(m_model))
            pairByWiring(key);
        bindToObjects();
        return std::move(m_bindings);
    }

private:
    void markWritten(OpId root, bool Binding::* mark)
    {
        if (root != noOp)
            for (const auto& [id, access] : m_flow.accessesOf(walkBackward(m_model.top, {&root, 1}, {.control = true})))
                m_bindings[id].*mark = access.writes;
    }

    void bindToSaver()
    {
        markWritten(restoreOpOf(m_model), &Binding::wasRestored);
        markWritten(initOpOf(m_model), &Binding::wasInitialised);
        // Without a saver, a SavedModel's loaders run none of its restore ops.
        if (m_model.meta->has_saver_def() || !m_model.origin.capabilities.isServable)
            for (const auto& [id, names] : restoredNames(m_model, m_flow))
                m_bindings[id].names = m_bindings[id].restoredFrom = names;
    }

    std::vector<ResourceId> listedIn(const std::string& collection) const
    {
        std::vector<ResourceId> ids;
        if (m_model.meta->collection_def().contains(collection))
            for (const std::string& bytes : m_model.meta->collection_def().at(collection).bytes_list().value())
                if (tf::VariableDef variable; parseBinary(bytes, variable))
                    ids.push_back(m_flow.carriedBy({m_model.top.find(splitPort(variable.variable_name()).first), 0}));
        std::erase(ids, noResource);
        return ids;
    }

    /// For a file without a saver, Python makes one of the listed variables, with their names as keys.
    void bindToCollections()
    {
        for (const ResourceId id : listedIn("variables"))
            if (m_bindings[id].names.empty() && !m_model.meta->has_saver_def())
                m_bindings[id].names = {{m_flow.resources()[id].maker->name}};
        for (const ResourceId id : listedIn("trainable_variables"))
            m_bindings[id].isTrainable = true;
    }

    void pair(ResourceId id, int object)
    {
        const bool holdsState = object >= 0 && object < m_objects.nodes_size() &&
                                (m_objects.nodes(object).has_variable() || m_objects.nodes(object).has_resource());
        if (id != noResource && holdsState && m_bindings[id].object == noObject)
            m_bindings[id].object = object;
    }

    /// The last inputs of a call stand for the objects that its function is bound to.
    void pairInputs(const Op& call, const std::string& function)
    {
        if (!m_objects.concrete_functions().contains(function))
            return;
        const auto& bound = m_objects.concrete_functions().at(function).bound_inputs();
        const std::vector<Tensor> inputs = call.dataInputs();
        for (int back = 1; back <= std::min<int>(bound.size(), inputs.size()); ++back)
            pair(m_flow.carriedBy(inputs.end()[-back]), bound.end()[-back]);
    }

    void pairByCalls()
    {
        if (m_objects.nodes().empty())
            return;
        for (const OpId id : m_model.top.nodes())
            if (const Function* callee = plainCallee(m_model, m_model.top.op(id)))
                pairInputs(m_model.top.op(id), callee->name());
    }

    /// Once a signature's calls are inlined, its function is a copy of its ops. So the two are walked in step, from the
    /// outputs back to where the function has a bound object and the top level a resource.
    void pairByWiring(const std::string& key)
    {
        const Function* function = m_model.library.find(signatureFunction(m_objects, key));
        if (!function || !m_objects.concrete_functions().contains(function->name()))
            return;
        const Graph& body = function->body;
        const auto& bound = m_objects.concrete_functions().at(function->name()).bound_inputs();
        const std::vector<OpId> arguments = body.ops(OpKind::Argument);
        std::map<OpId, int> objects;
        for (int back = 1; back <= std::min<int>(bound.size(), arguments.size()); ++back)
            objects[arguments.end()[-back]] = bound.end()[-back];
        const std::vector<End> outputs = signatureEnds(m_model.top, m_model.meta->signature_def().at(key)).outputs;
        const std::vector<End> results = endsOf(m_model, function->name()).outputs;
        std::vector<std::pair<Tensor, Tensor>> pending;
        for (std::size_t at = 0; outputs.size() == results.size() && at < outputs.size(); ++at)
            pending.emplace_back(outputs[at].tensor, results[at].tensor);
        for (OpSet seen; !pending.empty();) {
            const Tensor outer = behindIdentities(m_model.top, pending.back().first);
            const Tensor inner = behindIdentities(body, pending.back().second);
            pending.pop_back();
            const Op& original = m_model.top.op(outer.op);
            const Op& copy = body.op(inner.op);
            const std::vector<Tensor> from = original.dataInputs();
            const std::vector<Tensor> to = copy.dataInputs();
            if (objects.contains(inner.op))
                pair(m_flow.carriedBy(outer), objects[inner.op]);
            else if (original.type == copy.type && from.size() == to.size() &&
                     functionsInAttrs(original) == functionsInAttrs(copy) && seen.insert(inner.op))
                for (std::size_t slot = 0; slot < from.size(); ++slot)
                    pending.emplace_back(from[slot], to[slot]);
        }
    }

    /// A table's own function makes it under the label that it has at the top level.
    void pairByLabels()
    {
        for (int object = 0; object < m_objects.nodes_size(); ++object)
            for (const auto& child : m_objects.nodes(object).children())
                if (child.local_name() == "_create_resource" && child.node_id() >= 0 &&
                    child.node_id() < m_objects.nodes_size())
                    for (const std::string& name :
                         functionsReachedFrom(m_model, tracesOf(m_objects.nodes(child.node_id()))))
                        for (const Graph& body = m_model.graph(name); const OpId id : body.nodes())
                            if (makesResource(body.op(id)))
                                pair(m_flow.withLabel(resourceLabel(body.op(id))), object);
    }

    /// What no call has paired goes by its key. Python reads the key of the object, so that one is the truth.
    void bindToObjects()
    {
        if (!m_model.values)
            return;
        const StoredObjects stored = readStoredObjects(m_objects, *m_model.values);
        std::map<std::string, int> objectsByKey;
        for (const auto& [object, entry] : stored)
            for (const StoredName& name : namesOfObject(entry))
                objectsByKey[name.key] = object;
        for (ResourceId id = 0; id < std::ssize(m_bindings); ++id) {
            Binding& binding = m_bindings[id];
            if (!binding.names.empty() && objectsByKey.contains(binding.names[0].key))
                pair(id, objectsByKey[binding.names[0].key]);
            if (!stored.contains(binding.object))
                continue;
            binding.isTrainable = m_objects.nodes(binding.object).variable().trainable();
            const StoredNames names = namesOfObject(stored.at(binding.object));
            if (!names.empty() && m_model.values->contains(names[0].key))
                binding.names = names;
        }
    }

    const Model& m_model;
    const tf::SavedObjectGraph& m_objects;
    ResourceFlow m_flow;
    /// By resource id.
    std::vector<Binding> m_bindings;
};
} // namespace

const std::vector<Binding>& OpenedModel::bindings() const
{
    std::call_once(m_isBound, [this] { m_bindings = Binder(m_model).run(); });
    return m_bindings;
}

void noteAsOpened(Model& model)
{
    model.origin.opened.reset();
    if (model.meta)
        model.origin.opened = std::make_shared<const OpenedModel>(model);
}

StateEdits stateEditsOf(const Model& model)
{
    return model.stateEdits ? *model.stateEdits : StateEdits();
}

bool isEdited(const Model& model)
{
    if (!model.origin.opened)
        return true;
    const Model& opened = model.origin.opened->model();
    if (static_cast<const ModelParts&>(model) != opened)
        return true;
    for (OpId id = 0; id < model.top.idLimit(); ++id)
        if (model.top.record(id) != opened.top.record(id))
            return true;
    return false;
}
} // namespace graft
