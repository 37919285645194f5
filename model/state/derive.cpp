#include "model/state/derive.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/fused_ops.h"
#include "model/graph/graph_builder.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/derive_objects.h"
#include "model/state/saver.h"
#include "model/state/serving.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// A session makes an anonymous table anew in each run, so only Python would find it filled.
Graph withNamedTables(Graph graph, const std::string& function)
{
    std::vector<OpChange> changes;
    for (const OpId id : graph.nodes()) {
        const Op& op = graph.op(id);
        if (!op.has(Trait::Anonymous) || (!op.has(Trait::StaticTable) && !op.has(Trait::MutableTable)))
            continue;
        const auto named = std::make_shared<Op>(op);
        named->setType(op.type.substr(std::string_view("Anonymous").size()) + "V2");
        named->definition = builtinOps().find(named->type);
        named->attrs.set("shared_name", stringAttr(cat("anonymous/", function, '/', op.name)));
        changes.push_back({id, graph.record(id), named});
    }
    graph.apply(changes, Direction::Forward);
    return graph;
}

void nameAnonymousTables(Model& model)
{
    model.top = withNamedTables(model.top, {});
    for (const std::string& name : reachOf(model, model.top).functions) {
        const Function& function = *model.library.find(name);
        if (const Graph body = withNamedTables(function.body, name); !body.hasSameRecords(function.body))
            model.library.set(std::make_shared<const Function>(Function{function.header, body}));
    }
}

/// The initialisers that the signatures need or that an import has brought, and that the init op does not run.
std::vector<OpId> missingInitialisers(const Model& model)
{
    const ModelState state(model);
    if (state.resources().empty())
        return {};
    OpSet served;
    for (const std::string& key : signatureKeys(model))
        served = unionOf(std::move(served),
                         opsBehind(model.top, signatureEnds(model.top, model.meta->signature_def().at(key))));
    const OpSet needed(state.initialisersFor(served));
    const OpSet run = walkBackward(model.top, initialisersOf(model), {.control = true});
    const OpId firstNew =
        model.origin.opened && model.origin.capabilities.isServable ? model.origin.opened->model().top.idLimit() : 0;
    std::vector<OpId> missing = allInitialisers(model);
    std::erase_if(missing, [&](OpId id) {
        return run.contains(id) || (!needed.contains(id) && (id < firstNew || !unfedOnLoading(model, id).empty()));
    });
    return missing;
}

void completeInitOp(Model& model)
{
    std::vector<OpId> work = missingInitialisers(model);
    if (work.empty())
        return;
    if (initOpOf(model) != noOp)
        work.push_back(initOpOf(model));
    Op group = makeOp("init_on_load", "NoOp");
    for (const OpId id : work)
        group.inputs.push_back({id, controlPort});
    GraphBuilder builder(model.top);
    const OpId init = builder.add(std::move(group));
    model.top = builder.finish();

    const auto meta = std::make_shared<tf::MetaGraphDef>(model.meta ? *model.meta : tf::MetaGraphDef());
    const std::string& name = model.top.op(init).name;
    if (meta->signature_def().contains(initSignatureKey))
        (*meta->mutable_signature_def()->at(initSignatureKey).mutable_outputs())[initSignatureKey].set_name(name);
    auto& listed = *(*meta->mutable_collection_def())[mainOpCollection].mutable_node_list();
    listed.clear_value();
    listed.add_value(name);
    model.meta = meta;
}

bool hasAddedValues(const Model& model)
{
    return std::ranges::any_of(stateEditsOf(model).added,
                               [](const Binding& binding) { return !binding.names.empty(); });
}

/// A loader that finds no saver restores each variable from the key that is its op's name.
bool hasRenamedVariables(const Model& model)
{
    if (!model.values || !model.origin.opened || model.meta->has_object_graph_def())
        return false;
    return std::ranges::any_of(model.origin.opened->bindings(), [&](const Binding& binding) {
        const OpPtr op = model.top.record(binding.handle.op);
        return op && isVariable(*op) && !binding.names.empty() && binding.names[0].key != op->name;
    });
}

void completeSaver(Model& model, bool isConverted)
{
    const bool lacksEntries = lacksVariableEntries(model);
    const bool hadSaver = model.origin.opened && model.origin.opened->model().meta->has_saver_def();
    if (restoreOpOf(model) == noOp &&
        (hadSaver || lacksEntries || isConverted || hasAddedValues(model) || hasRenamedVariables(model)))
        addSaver(model, ModelState(model));
    if (lacksEntries)
        rebuildVariableEntries(model);
}

/// Any string in a graph that has not been read may be a key that it restores.
void addStringsIn(const tf::GraphDef& graph, std::set<std::string>& keys)
{
    const auto add = [&](const tf::NodeDef& node) {
        if (!node.attr().contains("value") || node.attr().at("value").tensor().dtype() != tf::DT_STRING)
            return;
        try {
            const Elements strings(node.attr().at("value").tensor());
            for (std::int64_t index = 0; index < strings.storedSize(); ++index)
                keys.emplace(strings.string(index));
        } catch (const Refusal&) {
            return; // A damaged constant names no key.
        }
    };
    std::ranges::for_each(graph.node(), add);
    for (const tf::FunctionDef& function : graph.library().function())
        std::ranges::for_each(function.node_def(), add);
}

/// `keys` are those that the object graph needs.
void trimCheckpoint(Model& model, const ModelState& state, std::set<std::string> keys, Capabilities format)
{
    // A saver that is still the file's own may read any key.
    const OpId restore = restoreOpOf(model);
    if (!model.values || !model.values->fault().empty() ||
        (restore != noOp && model.origin.opened && model.origin.opened->model().top.contains(restore)))
        return;
    for (ResourceId id = 0; id < std::ssize(state.resources()); ++id)
        for (const StoredName& name : state.binding(id).names)
            keys.insert(name.key);
    if (model.origin.savedModel && format.isServable) {
        for (const tf::MetaGraphDef& other : model.origin.savedModel->meta_graphs()) {
            if (other.has_object_graph_def())
                return;
            addStringsIn(other.graph_def(), keys);
        }
    }
    const auto values = std::make_shared<StoredValues>(*model.values);
    values->keepOnly(keys);
    model.values = values;
}

/// Steps leave a function that they have inlined if Python's methods still call it. Without those it is dead.
void removeFunctionsOfMethods(Model& model)
{
    if (!model.origin.opened || !model.meta->has_object_graph_def() || !isEdited(model))
        return;
    const Model& opened = model.origin.opened->model();
    const std::set<std::string> formerlyRun = reachOf(opened, opened.top).functions;
    std::vector<std::string> roots{""};
    for (const FunctionPtr& function : model.library.functions())
        if (!formerlyRun.contains(function->name()))
            roots.push_back(function->name());
    for (const tf::GradientDef& gradient : model.graphHeader->library().gradient())
        roots.insert(roots.end(), {gradient.function_name(), gradient.gradient_func()});
    const std::set<std::string> needed = functionsReachedFrom(model, std::move(roots));
    model.library.removeIf([&](const Function& function) { return !needed.contains(function.name()); });
}

/// Whether there was anything to derive.
bool deriveSaverAndInitOp(Model& model, Capabilities format)
{
    const bool hasEdits = isEdited(model);
    const bool becomesSavedModel = format.isServable && !model.origin.capabilities.isServable;
    if (!format.holdsState || (!hasEdits && !becomesSavedModel))
        return false;
    if (hasEdits && model.origin.opened)
        nameAnonymousTables(model);
    if (format.isServable)
        completeInitOp(model);
    completeSaver(model, becomesSavedModel);
    return true;
}
} // namespace

Model deriveForSession(Model model)
{
    model = withPlainOps(std::move(model));
    // Only Python can fill an anonymous table as it stands in the file.
    nameAnonymousTables(model);
    if (model.origin.capabilities.isServable)
        deriveSaverAndInitOp(model, model.origin.capabilities);
    // Without a saver or an object graph, Python's loader makes a saver of its own.
    if (model.values && !(model.origin.capabilities.isServable && model.meta->has_object_graph_def()))
        completeSaver(model, true);
    return model;
}

DerivedModel deriveForSaving(Model model, Capabilities format)
{
    const bool hasEdits = isEdited(model);
    if (!format.holdsFusedOps)
        model = withPlainOps(std::move(model));
    if (!format.holdsState)
        removeFunctionsOfMethods(model);
    if (!deriveSaverAndInitOp(model, format))
        return {std::move(model)};

    Diagnostics warnings;
    const bool hasObjects = hasEdits && model.meta && model.meta->has_object_graph_def();
    if (hasObjects || stateEditsOf(model).isTrimmed) {
        const Model complete = model;
        const ModelState state(complete);
        const std::optional<std::set<std::string>> keys =
            hasObjects ? deriveObjects(model, state, warnings) : std::set<std::string>();
        if (keys && stateEditsOf(model).isTrimmed)
            trimCheckpoint(model, state, *keys, format);
    }
    return {std::move(model), std::move(warnings)};
}
} // namespace graft
