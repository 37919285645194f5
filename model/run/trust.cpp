#include "model/run/trust.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "model/proto/containers.pb.h"
#include "model/run/run_failure.h"
#include "model/state/object_graph.h"
#include "model/state/resource_flow.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// Whether a tensor is the path of one of the model's own files.
using OwnPathTest = std::function<bool(Tensor)>;

bool isEmptyString(const Graph& graph, Tensor tensor)
{
    const Op& op = graph.op(behindIdentities(graph, tensor).op);
    const tf::TensorProto& value = op.attr("value").tensor();
    return isConst(op) && value.tensor_content().empty() &&
           std::ranges::all_of(value.string_val(), &std::string::empty);
}

/// The inputs by which an op is told what to read.
std::vector<Tensor> pathInputs(const Op& op)
{
    std::vector<Tensor> paths;
    for (int slot = 0; const Tensor input : op.dataInputs()) {
        const std::string name = inputName(op, slot++);
        if (name.find("file") != std::string::npos || name == "prefix" || name == "ckpt_path")
            paths.push_back(input);
    }
    return paths;
}

/// What the op would do outside the model, or null.
const char* outsideEffect(const Graph& graph, const Op& op, const OwnPathTest& isOwn)
{
    const auto hasAttr = [&](const char* key) { return op.definition && findAttrDef(*op.definition, key); };
    if (op.has(Trait::CallsPython))
        return "call Python";
    if (op.has(Trait::RunsHiddenCode))
        return "run code that Graft cannot look into";
    if (hasAttr("descriptor_source")) {
        const std::string& source = op.attr("descriptor_source").s();
        return source.empty() || source == "local://" || source.starts_with("bytes://")
                   ? nullptr
                   : "read a file that is not the model's own";
    }
    if (op.has(Trait::UsesNetwork))
        return hasAttr("debug_urls") && op.attr("debug_urls").list().s().empty() ? nullptr
               : hasAttr("debug_urls")                                           ? "reach the network or write files"
                                                                                 : "reach the network";
    const std::vector<Tensor> paths =
        op.has(Trait::WritesFiles) || op.has(Trait::ReadsFiles) ? pathInputs(op) : std::vector<Tensor>();
    if (op.has(Trait::WritesFiles)) {
        const bool onlyPrints = hasAttr("output_stream") && !op.attr("output_stream").s().starts_with("file:");
        const bool cachesInMemory =
            op.type.starts_with("CacheDataset") && !paths.empty() && isEmptyString(graph, paths[0]);
        return onlyPrints || cachesInMemory ? nullptr : "write a file";
    }
    if (!op.has(Trait::ReadsFiles) || (hasAttr("vocab_file") && op.attr("vocab_file").s().empty()))
        return nullptr;
    return !paths.empty() && std::ranges::all_of(paths, isOwn) ? nullptr : "read a file that is not the model's own";
}

Sources untrustedSources(const TaskLimits& limits, const Model& model)
{
    Sources sources = model.sources;
    std::erase_if(sources, [&](const auto& source) { return std::ranges::count(limits.trusted, source) > 0; });
    return sources;
}

bool isTrusted(const TaskLimits& limits, const Model& model)
{
    return limits.trustsAll || (!model.sources.empty() && untrustedSources(limits, model).empty());
}

RunFailure effectFailure(const TaskLimits& limits, const Model& model, const std::string& place, const Op& op,
                         const char* effect, std::optional<OpInModel> at)
{
    RunFailure failure = notTrusted(cat("the ", op.type, " op ", place, " would ", effect), std::move(at));
    failure.untrusted = untrustedSources(limits, model);
    return failure;
}

/// The functions that run when these do. TensorFlow's optimisers may put any function in the place of another that
/// says it implements the same, and SymbolicGradient looks a function's gradient up in the library.
std::set<std::string> functionsThatMayRun(const Model& model, const std::vector<std::string>& called)
{
    std::set<std::string> names = functionsReachedFrom(model, called);
    if (names.empty())
        return names;
    std::vector<std::string> standIns;
    for (const FunctionPtr& function : model.library.functions())
        if (function->header->attr().contains("api_implements"))
            standIns.push_back(function->name());
    for (const tf::GradientDef& gradient : model.graphHeader->library().gradient())
        standIns.push_back(gradient.gradient_func());
    names.merge(functionsReachedFrom(model, std::move(standIns)));
    return names;
}

/// `isOwnArgument` says whether the functions' arguments can be taken for paths of the model's own.
void requireHarmlessFunctions(const TaskLimits& limits, const Model& model, const std::vector<std::string>& called,
                              bool isOwnArgument)
{
    for (const std::string& name : functionsThatMayRun(model, called)) {
        const Graph& body = model.graph(name);
        const auto isOwn = [&](Tensor path) {
            path = behindIdentities(body, path);
            if (const Op& op = body.op(path.op); op.has(Trait::ReadsVariable) && !op.inputs.empty())
                path = op.inputs[0];
            return isOwnArgument && body.op(path.op).kind == OpKind::Argument;
        };
        for (const OpId id : body.nodes())
            if (const char* effect = outsideEffect(body, body.op(id), isOwn))
                throw effectFailure(limits, model, cat(body.op(id).name, " in ", name), body.op(id), effect,
                                    OpInModel{name, id});
    }
}

/// Follows a path back to where it comes from, also through a variable, which is where TensorFlow 2 keeps an asset's.
class OwnPaths {
public:
    OwnPaths(const Graph& graph, const Setup& setup, const OpSet& running)
        : m_graph(graph)
        , m_setup(setup)
        , m_running(running)
    {
    }

    [[nodiscard]] bool contains(Tensor path) const
    {
        std::set<Tensor> seen;
        for (std::vector<Tensor> pending{path}; !pending.empty();) {
            const Tensor tensor = pending.back();
            pending.pop_back();
            if (!seen.insert(tensor).second || tensor == m_setup.checkpoint || m_setup.assets.contains(tensor))
                continue;
            const std::vector<Tensor> sources = sourcesOf(tensor);
            if (sources.empty())
                return false;
            pending.insert(pending.end(), sources.begin(), sources.end());
        }
        return true;
    }

private:
    /// The tensors whose value it may have. None if it has one of its own.
    [[nodiscard]] std::vector<Tensor> sourcesOf(Tensor tensor) const
    {
        const Op& op = m_graph.op(tensor.op);
        const std::vector<Tensor> inputs = op.dataInputs();
        if (op.has(Trait::PassesInputs) && tensor.port < std::ssize(inputs))
            return {inputs[tensor.port]};
        if (!inputs.empty() && (op.has(Trait::GivesVariableValue) || op.has(Trait::Feedable) || isSwitch(op)))
            return {inputs[0]};
        return isVariable(op) ? valuesAssignedTo(tensor.op) : std::vector<Tensor>();
    }

    /// None if anything but a plain assignment may write to it.
    [[nodiscard]] std::vector<Tensor> valuesAssignedTo(OpId variable) const
    {
        const std::string label = resourceLabel(m_graph.op(variable));
        std::vector<Tensor> handles;
        for (const OpId id : m_running.ids())
            if (id == variable ||
                (isVariable(m_graph.op(id)) && !label.empty() && resourceLabel(m_graph.op(id)) == label))
                handles.push_back({id, 0});
        std::vector<Tensor> values;
        for (std::size_t next = 0; next < handles.size(); ++next) {
            for (const Use& use : m_graph.uses(handles[next])) {
                const Op& user = m_graph.op(use.op);
                if (!m_running.contains(use.op) || user.has(Trait::ReadsVariable) || !takesHandle(m_graph, use))
                    continue;
                if (user.has(Trait::PassesInputs))
                    handles.push_back({use.op, use.slot});
                else if (user.has(Trait::AssignsVariable) && use.slot == 0 && user.dataInputs().size() == 2)
                    values.push_back(user.inputs[1]);
                else
                    return {};
            }
        }
        return values;
    }

    const Graph& m_graph;
    const Setup& m_setup;
    const OpSet& m_running;
};
} // namespace

RunFailure notTrusted(std::string cause, std::optional<OpInModel> op)
{
    return {RunFailure::Kind::NotTrusted, {std::move(cause), Remedy{"allow that with", {"--trust"}}}, std::move(op)};
}

void requireHarmless(const TaskLimits& limits, const Program& program, const Setup& setup, const OpSet& ops)
{
    const Model& model = program.flat().model();
    if (isTrusted(limits, model))
        return;
    const Graph& graph = program.graph();
    OpSet running = ops;
    for (const std::vector<OpId>& stage : setup.stages)
        running = unionOf(std::move(running), walkBackward(graph, stage, {.control = true}));
    const OwnPaths ownPaths(graph, setup, running);
    std::vector<std::string> called;
    for (const OpId id : running.ids()) {
        const Op& op = graph.op(id);
        if (const char* effect = outsideEffect(graph, op, [&](Tensor path) { return ownPaths.contains(path); }))
            throw effectFailure(limits, model, program.flat().describe(id), op, effect, program.flat().sourceOf(id));
        for (Callee& callee : calleesOf(model, op))
            called.push_back(std::move(callee.function));
    }
    requireHarmlessFunctions(limits, model, called, false);
}

void requireHarmlessObjects(const TaskLimits& limits, const Model& model, const std::string& signature)
{
    if (isTrusted(limits, model) || !model.meta || !model.meta->has_object_graph_def())
        return;
    const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
    std::vector<int> run{childOf(objects, childOf(objects, rootObject, "signatures"), signature)};
    for (int id = 0; id < objects.nodes_size(); ++id) {
        for (const char* method : {"_create_resource", "_initialize", "_destroy_resource"})
            run.push_back(childOf(objects, id, method));
        for (const auto& [name, saveable] : objects.nodes(id).saveable_objects())
            run.push_back(saveable.restore_function());
    }
    std::vector<std::string> traces;
    for (const int id : run)
        if (id >= 0 && id < objects.nodes_size())
            std::ranges::copy_if(tracesOf(objects.nodes(id)), std::back_inserter(traces),
                                 [&](const std::string& name) { return model.library.find(name) != nullptr; });
    requireHarmlessFunctions(limits, model, traces, true);
}
} // namespace graft
