#include "model/state/derive_objects.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/platform/held_file.h"
#include "model/shapes/shapes.h"
#include "model/state/custom_gradients.h"
#include "model/state/python_signatures.h"
#include "model/state/same_computation.h"
#include "model/state/serving.h"
#include "model/state/stale_methods.h"

// Steps never touch the object graph. On saving, it is compared with the top level: objects whose ops are gone are
// dropped, signatures and initialisers that have changed are outlined from the top level anew, and whatever depended on
// something dropped goes too. All else stays as it was opened.

namespace graft {
namespace {
constexpr const char* kerasMetadataFile = "keras_metadata.pb";

bool sameInterface(const Function& a, const Function& b)
{
    const auto& x = a.header->signature();
    const auto& y = b.header->signature();
    constexpr auto type = &tf::OpDef::ArgDef::type;
    return std::ranges::equal(x.input_arg(), y.input_arg(), {}, type, type) &&
           std::ranges::equal(x.output_arg(), y.output_arg(), {}, type, type);
}

std::vector<TensorSpec> resultSpecs(const Model& model, const std::string& function)
{
    const Graph& body = model.graph(function);
    const Shapes shapes = declaredShapesOf(model, function);
    std::vector<TensorSpec> specs;
    for (const End& end : endsOf(model, function).outputs)
        specs.push_back({end.key, body.dtype(end.tensor), shapes.of(end.tensor)});
    return specs;
}

bool isDescribedLayer(const tf::SavedObject& object)
{
    return object.user_object().identifier().starts_with("_tf_keras") && !object.user_object().metadata().empty();
}

class ObjectDeriver {
public:
    ObjectDeriver(Model& model, const ModelState& state, Diagnostics& warnings)
        : m_model(model)
        , m_opened(model.origin.opened->model())
        , m_state(state)
        , m_warnings(warnings)
        , m_edits(stateEditsOf(model))
        , m_objects(model.meta->object_graph_def(),
                    m_opened.values ? readStoredObjects(m_opened.meta->object_graph_def(), *m_opened.values)
                                    : StoredObjects())
    {
    }

    std::optional<std::set<std::string>> run()
    {
        const std::set<std::string> ownFunctions = bringBackFunctions();
        findBrokenTraces();
        dropWhatIsGone();
        dropOptimisers();
        const StaleMethods stale(m_model);
        Outliner outliner(m_model, m_state, m_objects);
        deriveResources(outliner);
        deriveSignatures(m_model, outliner, m_objects, m_brokenTraces);
        outliner.outlineCreators();
        stale.dropFrom(m_objects);
        m_objects.dropDependants(m_brokenTraces);
        std::ranges::move(stale.warningsFor(m_objects), std::back_inserter(m_warnings));
        noteInlinedTraces(m_model, m_objects);
        const std::set<std::string> traces = m_objects.liveTraces();
        updateResultShapes(traces);
        std::set<std::string> named = deriveCustomGradients(m_model, outliner, m_objects, traces, m_warnings);
        keepOrDropKerasMetadata(m_objects.compact(named), stale.hasEditedSignature());
        named.insert(traces.begin(), traces.end());
        removeUnusedFunctions(ownFunctions, named);
        return store();
    }

private:
    /// Steps remove the functions that the top level does not need, but Python may. Returns those that were there.
    std::set<std::string> bringBackFunctions()
    {
        std::set<std::string> own;
        for (const FunctionPtr& function : m_model.library.functions())
            own.insert(function->name());
        for (const Library& library : {m_opened.library, m_edits.gradientFunctions})
            for (const FunctionPtr& function : library.functions())
                if (!m_model.library.find(function->name()))
                    m_model.library.set(function);
        return own;
    }

    /// The functions that are, or call, one for which `holds` does.
    std::set<std::string>
    callersOfAny(const std::function<bool(const Function& opened, const Function& now)>& holds) const
    {
        std::vector<std::string> pending;
        for (const FunctionPtr& function : m_opened.library.functions())
            if (holds(*function, *m_model.library.find(function->name())))
                pending.push_back(function->name());
        return functionsLeadingTo(m_model, std::move(pending));
    }

    /// Freezing makes functions take values where the object graph would pass them variables.
    void findBrokenTraces()
    {
        m_brokenTraces =
            callersOfAny([](const Function& opened, const Function& now) { return !sameInterface(opened, now); });
        m_editedFunctions = callersOfAny([](const Function& opened, const Function& now) { return &opened != &now; });
    }

    void dropWhatIsGone()
    {
        for (ResourceId id = 0; id < std::ssize(m_state.resources()); ++id)
            m_resourcesByObject.emplace(m_state.binding(id).object, id);
        std::map<OpId, int> assetIndexes;
        for (int index = 0; index < m_model.meta->asset_file_def_size(); ++index)
            assetIndexes.emplace(assetOp(m_model.top, m_model.meta->asset_file_def(index)), index);

        for (int id = 0; id < m_objects.size(); ++id) {
            tf::SavedObject& object = m_objects[id];
            bool isGone = m_edits.isTrimmed && (object.has_variable() || object.has_resource()) &&
                          !m_resourcesByObject.contains(id);
            if (object.has_constant()) {
                const OpId op = m_model.top.find(object.constant().operation());
                isGone = op == noOp || !isConst(m_model.top.op(op));
            } else if (object.has_asset()) {
                const int index = object.asset().asset_file_def_index();
                const bool wasListed = index >= 0 && index < m_opened.meta->asset_file_def_size();
                const auto now = wasListed
                                     ? assetIndexes.find(assetOp(m_opened.top, m_opened.meta->asset_file_def(index)))
                                     : assetIndexes.end();
                isGone = now == assetIndexes.end();
                object.mutable_asset()->set_asset_file_def_index(isGone ? index : now->second);
            }
            if (isGone)
                m_objects.drop(id);
        }
    }

    /// Where Keras 2 is installed, Python revives an optimiser as a real one, which wants all its variables.
    void dropOptimisers()
    {
        const auto isDropped = [this](const auto& child) { return m_objects.isDropped(child.node_id()); };
        for (int id = 0; id < m_objects.size(); ++id)
            if (lowerCase(m_objects[id].user_object().identifier()).ends_with("optimizer") &&
                std::ranges::any_of(m_objects[id].children(), isDropped))
                m_objects.drop(id);
    }

    bool isRunnable(int object) const
    {
        if (object < 0)
            return true;
        const tf::SavedObjectGraph& graph = m_opened.meta->object_graph_def();
        return std::ranges::none_of(tracesOf(graph.nodes(object)), [&](const std::string& trace) {
            return m_brokenTraces.contains(trace) ||
                   std::ranges::any_of(graph.concrete_functions().at(trace).bound_inputs(),
                                       [this](int id) { return m_objects.isDropped(id); });
        });
    }

    /// A table's own functions are traced apart from the top level's, so an edit of any function there may miss them.
    bool computesAsOpened(Tensor opened, Tensor now) const
    {
        if (opened.op == noOp || now.op == noOp)
            return opened.op == now.op;
        return sameComputation({m_opened, {.outputs = {{opened}}}}, {m_model, {.outputs = {{now}}}}, Depth::Functions);
    }

    /// Python initialises each resource by itself. Once the init op has changed, one more resource runs all of that
    /// instead.
    void deriveResources(Outliner& outliner)
    {
        const int openedSize = m_opened.meta->object_graph_def().nodes_size();
        bool isInitAsOpened = computesAsOpened({initOpOf(m_opened), controlPort}, {initOpOf(m_model), controlPort});
        for (int id = 0; id < openedSize; ++id) {
            if (!m_objects[id].has_resource())
                continue;
            isInitAsOpened =
                isInitAsOpened && !m_objects.isDropped(id) && isRunnable(m_objects.child(id, "_initialize"));
            if (const auto paired = m_resourcesByObject.find(id); paired != m_resourcesByObject.end()) {
                const Tensor handle = m_state.resources()[paired->second].handle;
                if (handle.op != noOp && (!computesAsOpened(m_state.binding(paired->second).handle, handle) ||
                                          !isRunnable(m_objects.child(id, "_create_resource"))))
                    outliner.renewCreator(paired->second);
            }
        }
        for (ResourceId id = 0; id < std::ssize(m_state.resources()); ++id)
            if (!m_state.binding(id).names.empty())
                outliner.objectOf(id);
        if (isInitAsOpened)
            return;

        for (int id = 0; id < openedSize; ++id) {
            if (!m_objects[id].has_resource())
                continue;
            m_objects.removeChild(id, "_initialize");
            if (!m_resourcesByObject.contains(id) && !m_objects.stored().contains(id))
                m_objects.drop(id);
        }
        if (!initialisersOf(m_model).empty())
            addInitialiser(outliner);
    }

    void addInitialiser(Outliner& outliner)
    try {
        tf::SavedObject resource;
        resource.mutable_resource();
        const int object = m_objects.add(std::move(resource));
        m_objects.setChild(object, "_create_resource",
                           outliner.addProcedure(outliner.outline("create_nothing", {}), tf::DT_STRING));
        m_objects.setChild(
            object, "_initialize",
            outliner.addProcedure(outliner.outline("initialise", {.outputs = {{{initOpOf(m_model), controlPort}}}}),
                                  tf::DT_STRING));
    } catch (const Refusal& refusal) {
        throw Refusal(cat("tf.saved_model.load could not run the init op: ", refusal.what()));
    }

    /// Python believes the shape that a function's result was traced with.
    void updateResultShapes(const std::set<std::string>& traces)
    {
        for (const std::string& trace : traces) {
            if (!m_edits.changesResults || !m_editedFunctions.contains(trace) || !m_opened.library.find(trace))
                continue;
            const std::vector<TensorSpec> now = resultSpecs(m_model, trace);
            if (!std::ranges::equal(resultSpecs(m_opened, trace), now, {}, &TensorSpec::shape, &TensorSpec::shape))
                retypeTensors(*m_objects.proto().mutable_concrete_functions()->at(trace).mutable_output_signature(),
                              now);
        }
    }

    /// Keras 2's `load_model` builds its layers from their descriptions, and not from the graph. Those are in a file
    /// that names objects by their ids or, before TensorFlow 2.5, in the objects themselves.
    void keepOrDropKerasMetadata(const std::vector<int>& newIds, bool hasEditedSignature)
    {
        const tf::SavedObjectGraph& opened = m_opened.meta->object_graph_def();
        const bool hasFile = m_model.files && m_model.files->byPath.contains(kerasMetadataFile);
        bool isDescribed = hasFile;
        bool isStale = hasEditedSignature;
        for (int id = 0; id < opened.nodes_size(); ++id) {
            const tf::SavedObject& object = opened.nodes(id);
            isDescribed = isDescribed || isDescribedLayer(object);
            isStale = isStale || (hasFile && object.has_user_object() && newIds[id] != id) ||
                      (object.has_variable() && newIds[id] < 0);
        }
        if (!isDescribed || !isStale)
            return;
        m_warnings.push_back({cat("Keras 2's load_model cannot load the result, since its description of the layers, ",
                                  kerasMetadataFile, ", no longer fits and is left out; tf.saved_model.load can")});
        for (tf::SavedObject& object : *m_objects.proto().mutable_nodes())
            if (isDescribedLayer(object))
                object.mutable_user_object()->clear_metadata();
        if (!hasFile)
            return;
        const auto files = std::make_shared<FolderFiles>(*m_model.files);
        files->byPath.erase(kerasMetadataFile);
        m_model.files = files;
    }

    /// Keeps what the top level and the objects need, and what the library had for neither of them.
    void removeUnusedFunctions(const std::set<std::string>& ownFunctions, const std::set<std::string>& named)
    {
        const std::set<std::string> formerlyNamed = objectGraphFunctions(m_opened);
        const std::set<std::string> ofObjects =
            functionsReachedFrom(m_opened, {formerlyNamed.begin(), formerlyNamed.end()});
        std::vector<std::string> roots(named.begin(), named.end());
        std::ranges::set_difference(ownFunctions, ofObjects, std::back_inserter(roots));
        std::ranges::copy(reachOf(m_model, m_model.top).functions, std::back_inserter(roots));
        const std::set<std::string> needed = functionsReachedFrom(m_model, roots);
        m_model.library.removeIf([&](const Function& function) { return !needed.contains(function.name()); });
    }

    std::optional<std::set<std::string>> store()
    {
        const auto meta = std::make_shared<tf::MetaGraphDef>(*m_model.meta);
        *meta->mutable_object_graph_def() = m_objects.proto();
        m_model.meta = meta;
        if (m_objects.hasMovedState() && m_model.values && m_model.values->fault().empty()) {
            const auto values = std::make_shared<StoredValues>(*m_model.values);
            writeStoredObjects(m_objects.proto(), m_objects.stored(), *values);
            m_model.values = values;
        }
        std::set<std::string> prefixes;
        for (const auto& [id, stored] : m_objects.stored()) {
            if (stored.has_registered_saver())
                return std::nullopt;
            for (const auto& attribute : stored.attributes())
                prefixes.insert(attribute.checkpoint_key());
        }
        // An attribute that is several tensors has a key for each, which starts with its own.
        std::set<std::string> keys{storedObjectsKey};
        for (const std::string& key : m_model.values ? m_model.values->keys() : std::vector<std::string>())
            if (const auto after = prefixes.upper_bound(key);
                after != prefixes.begin() && key.starts_with(*std::prev(after)))
                keys.insert(key);
        return keys;
    }

    Model& m_model;
    const Model& m_opened;
    const ModelState& m_state;
    Diagnostics& m_warnings;
    StateEdits m_edits;
    ObjectGraph m_objects;
    std::map<int, ResourceId> m_resourcesByObject;
    std::set<std::string> m_brokenTraces;
    std::set<std::string> m_editedFunctions;
};
} // namespace

std::optional<std::set<std::string>> deriveObjects(Model& model, const ModelState& state, Diagnostics& warnings)
{
    if (!isWellFormed(model.meta->object_graph_def()))
        throw Refusal("the object graph is damaged, so it cannot be made to follow the edit (save as a GraphDef)");
    return ObjectDeriver(model, state, warnings).run();
}
} // namespace graft
