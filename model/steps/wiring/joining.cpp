#include "model/steps/wiring/joining.h"

#include "model/base/text.h"
#include "model/formats/function_equality.h"
#include "model/graph/calls.h"
#include "model/graph/colocation.h"
#include "model/state/bindings.h"
#include "model/state/custom_gradients.h"
#include "model/steps/wiring/copying.h"

#include <algorithm>
#include <ranges>

// Their ops are added first and wired afterwards, so that their order and their loops do not matter. Everything that is
// matched by a label and not by an edge (loop frames, shared resources, functions) gets a label that the model does not
// use. A function that must be renamed forces a new name on all that call it.

namespace graft {
namespace {

class Joiner {
public:
    Joiner(PatchBuilder& patch, const Model& theirs, const JoinPlan& plan)
        : m_patch(patch)
        , m_theirs(theirs)
        , m_plan(plan)
        , m_frames(patch.model(), "frame_name")
        , m_resources(patch.model(), "shared_name")
    {
    }

    std::vector<OpId> join()
    {
        renameClashingFunctions();
        joinGradients();
        std::vector<OpId> joined = addNodes();
        // Their object graph stays behind, and with it the functions that only it needs.
        const bool hasObjects = m_theirs.meta && m_theirs.meta->has_object_graph_def();
        const auto reached = hasObjects ? reachOf(m_theirs, m_theirs.top).functions : std::set<std::string>();
        for (const FunctionPtr& function : m_theirs.library.functions())
            if (!m_patch.model().library.find(functionName(function->name())) &&
                (!hasObjects || reached.contains(function->name())))
                m_patch.setFunction(adopted(*function));
        joinGraphHeader();
        if (m_hasLostGradients)
            m_patch.warn("this model has no object graph to hold its custom gradients, so training the result uses the "
                         "plain gradient there");
        return joined;
    }

private:
    [[nodiscard]] const std::string& functionName(const std::string& name) const
    {
        const auto renamed = m_functionNames.find(name);
        return renamed == m_functionNames.end() ? name : renamed->second;
    }

    /// Saving may bring back a function of the file as opened.
    [[nodiscard]] bool isTaken(const std::string& function) const
    {
        const Model& model = m_patch.model();
        return model.library.find(function) ||
               (model.stateEdits && model.stateEdits->gradientFunctions.find(function)) ||
               (model.origin.opened && model.meta->has_object_graph_def() &&
                model.origin.opened->model().library.find(function));
    }

    /// A function cannot be shared if it differs, holds a resource, or calls one that is not shared.
    void renameClashingFunctions()
    {
        const Library& ours = m_patch.model().library;
        std::vector<std::string> pending;
        std::map<std::string, std::vector<std::string>> callers;
        for (const FunctionPtr& function : m_theirs.library.functions()) {
            const Function* namesake = ours.find(function->name());
            if (!namesake && isTaken(function->name()))
                pending.push_back(function->name());
            if (!namesake)
                continue;
            bool differs = !sameFunction(*namesake, *function);
            for (const OpId id : function->body.nodes()) {
                const Op& op = function->body.op(id);
                differs = differs || withOwnResource(op, m_resources, m_plan.prefix).has_value();
                callers[op.type].push_back(function->name());
                for (const std::string& callee : functionsInAttrs(op))
                    callers[callee].push_back(function->name());
            }
            if (differs)
                pending.push_back(function->name());
        }
        std::set<std::string> given;
        while (!pending.empty()) {
            const std::string name = std::move(pending.back());
            pending.pop_back();
            if (m_functionNames.contains(name))
                continue;
            std::string fresh = name;
            for (int suffix = 1; isTaken(fresh) || m_theirs.library.find(fresh) || !given.insert(fresh).second;)
                fresh = cat(name, '_', suffix++);
            m_functionNames[name] = fresh;
            pending.insert(pending.end(), callers[name].begin(), callers[name].end());
        }
    }

    /// Whether the attr names a renamed function; if so, `value` becomes a copy with the new names.
    bool followFunctions(const std::string& key, const tf::AttrValue& stored, tf::AttrValue& value) const
    {
        if (key == "forward_function_name" || key == "backward_function_name") {
            value.set_s(functionName(stored.s()));
            return value.s() != stored.s();
        }
        if (m_functionNames.empty() || (!stored.has_func() && stored.list().func().empty()))
            return false;
        value = stored;
        for (std::vector<tf::AttrValue*> pending{&value}; !pending.empty();) {
            tf::AttrValue& next = *pending.back();
            pending.pop_back();
            const auto follow = [&](tf::NameAttrList& function) {
                function.set_name(std::string(functionName(function.name())));
                for (auto& [name, nested] : *function.mutable_attr())
                    pending.push_back(&nested);
            };
            if (next.has_func())
                follow(*next.mutable_func());
            else if (next.has_list())
                std::ranges::for_each(*next.mutable_list()->mutable_func(), follow);
        }
        return true;
    }

    [[nodiscard]] Op adopted(const Op& stored)
    {
        Op op = stored;
        op.setType(functionName(stored.type));
        const auto& gradients = m_theirs.graphHeader->library().registered_gradients();
        if (!gradients.empty() && std::ranges::count(gradients, op.attr(customGradientAttr).s(),
                                                     &tf::RegisteredGradient::registered_op_type) > 0) {
            const auto type = m_gradientTypes.find(stored.attr(customGradientAttr).s());
            if (type == m_gradientTypes.end())
                op.attrs.erase(customGradientAttr);
            else
                op.attrs.set(customGradientAttr, stringAttr(type->second));
            m_hasLostGradients = m_hasLostGradients || type == m_gradientTypes.end();
        }
        for (const auto& [key, value] : stored.attrs)
            if (tf::AttrValue renamed; followFunctions(key, *value, renamed))
                op.attrs.set(key, std::move(renamed));
        if (std::optional<Attrs> attrs = withOwnResource(op, m_resources, m_plan.prefix))
            op.attrs = std::move(*attrs);
        return op;
    }

    [[nodiscard]] Function adopted(const Function& function)
    {
        const auto header = std::make_shared<tf::FunctionDef>(*function.header);
        header->mutable_signature()->set_name(functionName(function.name()));
        for (auto& [key, value] : *header->mutable_attr())
            if (tf::AttrValue renamed; followFunctions(key, value, renamed))
                value = std::move(renamed);
        std::vector<OpPtr> records = function.body.records();
        for (const OpId id : function.body.nodes())
            records[id] = std::make_shared<const Op>(adopted(*records[id]));
        return {header, Graph(records)};
    }

    OpId addNode(const Op& stored, bool ownFrames)
    {
        Op op = adopted(stored);
        op.name = m_plan.prefix + op.name;
        const OpId holder = m_patch.graph().find(op.name);
        const bool isMissed = holder != noOp && m_patch.op(holder).kind == OpKind::Missing;
        if (!isMissed || op.kind == OpKind::Missing)
            op.name = m_patch.freeName(op.name);
        if (ownFrames && isEnter(op))
            op.attrs.set("frame_name", stringAttr(m_frames.insteadOf(op.attr("frame_name").s(), m_plan.prefix)));
        if (op.type == "Placeholder" && m_theirs.producer() <= lastVersionWithoutScalars &&
            m_patch.model().producer() > lastVersionWithoutScalars &&
            shapeFromProto(op.attr("shape").shape()) == Dims())
            op.attrs.set("shape", shapeAttr(std::nullopt));
        return m_patch.add(std::move(op));
    }

    /// Returns what each op became.
    std::vector<OpId> addNodes()
    {
        const Graph& graph = m_theirs.top;
        const bool ownFrames = !m_plan.prefix.empty() || holdsWholeLoop(graph, graph.nodes());
        std::vector<OpId> nodes = graph.nodes();
        std::erase_if(nodes, [this](OpId id) { return m_plan.skipped.contains(id); });
        std::vector<OpId> joined(graph.idLimit(), noOp);
        for (const OpId id : nodes)
            joined[id] = addNode(graph.op(id), ownFrames);
        const auto joinedName = [&](const std::string& name) {
            if (const OpId stored = graph.find(name); stored != noOp && joined[stored] != noOp)
                return m_patch.op(joined[stored]).name;
            const OpId here = m_plan.prefix.empty() ? m_patch.graph().find(name) : noOp;
            return here != noOp && m_patch.op(here).kind == OpKind::Node ? name : std::string();
        };
        std::map<OpId, OpId> dangling;
        for (const OpId stored : nodes) {
            Op& op = m_patch.edit(joined[stored]);
            op.inputs.clear();
            for (const Tensor input : graph.op(stored).inputs) {
                if (const auto mapped = m_plan.inputs.find(input); mapped != m_plan.inputs.end()) {
                    op.inputs.push_back(mapped->second);
                } else if (joined[input.op] != noOp) {
                    op.inputs.push_back({joined[input.op], input.port});
                } else if (!input.isControl()) {
                    if (!dangling.contains(input.op))
                        dangling[input.op] = addNode(graph.op(input.op), false);
                    op.inputs.push_back({dangling[input.op], input.port});
                }
            }
            if (std::optional<Attrs> attrs = mapColocation(op, joinedName))
                op.attrs = std::move(*attrs);
        }
        return joined;
    }

    /// Gives their custom gradients types that this model does not use, and notes them for saving.
    void joinGradients()
    {
        const Model& ours = m_patch.model();
        const auto& entries = m_theirs.graphHeader->library().registered_gradients();
        if (entries.empty() || !m_theirs.meta || !ours.meta || !ours.meta->has_object_graph_def())
            return;
        StateEdits edits = stateEditsOf(ours);
        std::set<std::string> types;
        for (const tf::RegisteredGradient& entry : ours.graphHeader->library().registered_gradients())
            types.insert(entry.registered_op_type());
        std::ranges::copy(std::views::keys(edits.gradients), std::inserter(types, types.end()));
        std::map<std::string, std::string> functions;
        for (const tf::RegisteredGradient& entry : entries) {
            std::string type = entry.registered_op_type();
            while (!types.insert(type).second)
                type += '_';
            m_gradientTypes[entry.registered_op_type()] = type;
            functions[entry.registered_op_type()] = entry.gradient_func();
        }
        Words roots;
        for (const auto& [type, place] : opsWithCustomGradients(m_theirs.library)) {
            if (!functions.contains(type))
                continue;
            const std::string& gradient = roots.emplace_back(functions[type]);
            edits.gradients[m_gradientTypes[type]] = {functionName(gradient),
                                                      std::make_shared<const Function>(adopted(*place.function)),
                                                      place.op,
                                                      m_theirs.meta,
                                                      gradient,
                                                      place.function->name()};
        }
        for (const std::string& name : functionsReachedFrom(m_theirs, roots))
            if (const Function* function = m_theirs.library.find(name))
                edits.gradientFunctions.set(std::make_shared<const Function>(adopted(*function)));
        m_patch.editStateEdits() = std::move(edits);
    }

    void joinGraphHeader()
    {
        const int oldestReader = m_theirs.graphHeader->versions().min_consumer();
        if (oldestReader > m_patch.model().graphHeader->versions().min_consumer())
            m_patch.editGraphHeader().mutable_versions()->set_min_consumer(oldestReader);
        for (const tf::GradientDef& entry : m_theirs.graphHeader->library().gradient()) {
            const std::string& name = functionName(entry.function_name());
            if (std::ranges::count(m_patch.model().graphHeader->library().gradient(), name,
                                   &tf::GradientDef::function_name))
                continue;
            tf::GradientDef& added = *m_patch.editGraphHeader().mutable_library()->add_gradient();
            added.set_function_name(name);
            added.set_gradient_func(functionName(entry.gradient_func()));
        }
    }

    PatchBuilder& m_patch;
    const Model& m_theirs;
    const JoinPlan& m_plan;
    FreshLabels m_frames;
    FreshLabels m_resources;
    std::map<std::string, std::string> m_functionNames;
    std::map<std::string, std::string> m_gradientTypes;
    bool m_hasLostGradients = false;
};
} // namespace

std::vector<OpId> joinModel(PatchBuilder& patch, const Model& theirs, const JoinPlan& plan)
{
    return Joiner(patch, theirs, plan).join();
}
} // namespace graft
