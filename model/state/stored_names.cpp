#include "model/state/stored_names.h"

#include "model/base/error.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
std::optional<std::string> constantString(const Graph& graph, Tensor tensor, int index)
{
    const Op& op = graph.op(behindIdentities(graph, tensor).op);
    if (!isConst(op) || op.attr("value").tensor().dtype() != tf::DT_STRING)
        return std::nullopt;
    try {
        const Elements strings(op.attr("value").tensor());
        return index < strings.size() ? std::optional(std::string(strings.string(index))) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<StoredName> nameRestoredTo(const Graph& graph, Tensor value)
{
    value = behindIdentities(graph, value);
    if (graph.op(value.op).type == "Reshape" && !graph.op(value.op).inputs.empty())
        value = behindIdentities(graph, graph.op(value.op).inputs[0]);
    const Op& restore = graph.op(value.op);
    if (!restore.has(Trait::Restores) || restore.inputs.size() < 2 || value.isControl())
        return std::nullopt;
    const std::optional<std::string> key = constantString(graph, restore.inputs[1], value.port);
    if (!key)
        return std::nullopt;
    const bool hasSlices = restore.type != "Restore" && restore.inputs.size() > 2;
    return StoredName{*key, hasSlices ? constantString(graph, restore.inputs[2], value.port).value_or("") : ""};
}

/// The ops that restoring runs in one graph, with what a caller has passed to it.
struct RestoringPart {
    const Graph* graph;
    std::vector<OpId> ops;
    std::map<OpId, ResourceId> passedResources = {};
    std::map<OpId, StoredName> passedValues = {};
};

class RestoreTracer {
public:
    RestoreTracer(const Model& model, const ResourceFlow& flow) : m_model(model), m_flow(flow) {}

    std::map<ResourceId, StoredNames> run()
    {
        const OpId root = restoreOpOf(m_model);
        m_pending.push_back({&m_model.top, root == noOp
                                               ? m_model.top.nodes()
                                               : walkBackward(m_model.top, {&root, 1}, {.control = true}).ids()});
        while (!m_pending.empty()) {
            const RestoringPart part = std::move(m_pending.back());
            m_pending.pop_back();
            for (const OpId id : part.ops) {
                const Op& op = part.graph->op(id);
                if (op.has(Trait::AssignsVariable) || op.has(Trait::FillsTable))
                    noteFilling(part, op.dataInputs());
                else if (const Function* callee = plainCallee(m_model, op))
                    enter(part, op.dataInputs(), *callee);
            }
        }
        return std::move(m_names);
    }

private:
    ResourceId resourceAt(const RestoringPart& part, Tensor handle) const
    {
        if (part.graph == &m_model.top)
            return m_flow.carriedBy(handle);
        const auto found = part.passedResources.find(behindIdentities(*part.graph, handle).op);
        return found == part.passedResources.end() ? noResource : found->second;
    }

    static std::optional<StoredName> valueAt(const RestoringPart& part, Tensor value)
    {
        const auto found = part.passedValues.find(behindIdentities(*part.graph, value).op);
        return found == part.passedValues.end() ? nameRestoredTo(*part.graph, value) : found->second;
    }

    void noteFilling(const RestoringPart& part, const std::vector<Tensor>& inputs)
    {
        const ResourceId id = inputs.size() < 2 ? noResource : resourceAt(part, inputs[0]);
        if (id == noResource)
            return;
        StoredNames names;
        for (const Tensor input : std::span(inputs).subspan(1))
            if (const std::optional<StoredName> name = valueAt(part, input))
                names.push_back(*name);
        const Op& maker = *m_flow.resources()[id].maker;
        const auto known = m_names.find(id);
        const bool hasOwnName = known != m_names.end() && (known->second[0].key == maker.name ||
                                                           known->second[0].key == maker.attr("shared_name").s());
        if (names.size() == inputs.size() - 1 && !hasOwnName)
            m_names[id] = std::move(names);
    }

    void enter(const RestoringPart& part, const std::vector<Tensor>& inputs, const Function& callee)
    {
        RestoringPart inner{&callee.body, {}};
        const std::vector<OpId> arguments = callee.body.ops(OpKind::Argument);
        for (std::size_t at = 0; at < std::min(arguments.size(), inputs.size()); ++at) {
            if (const ResourceId id = resourceAt(part, inputs[at]); id != noResource)
                inner.passedResources[arguments[at]] = id;
            else if (const std::optional<StoredName> name = valueAt(part, inputs[at]))
                inner.passedValues[arguments[at]] = *name;
        }
        // Once for each first resource, which ends any recursion.
        if (inner.passedResources.empty() || !m_entered.emplace(&callee, inner.passedResources.begin()->second).second)
            return;
        inner.ops = callee.body.nodes();
        m_pending.push_back(std::move(inner));
    }

    const Model& m_model;
    const ResourceFlow& m_flow;
    std::vector<RestoringPart> m_pending;
    std::set<std::pair<const Function*, ResourceId>> m_entered;
    std::map<ResourceId, StoredNames> m_names;
};
} // namespace

std::set<std::string> savedKeys(const Graph& graph)
{
    std::set<std::string> keys;
    for (const OpId id : graph.nodes()) {
        const Op& op = graph.op(id);
        for (int index = 0; op.has(Trait::Saves) && index + 2 < std::ssize(op.inputs); ++index)
            if (const std::optional<std::string> key = constantString(graph, op.inputs[1], index))
                keys.insert(*key);
    }
    return keys;
}

OpId restoreOpOf(const Model& model)
{
    return model.meta ? model.top.find(splitPort(model.meta->saver_def().restore_op_name()).first) : noOp;
}

std::map<ResourceId, StoredNames> restoredNames(const Model& model, const ResourceFlow& flow)
{
    return RestoreTracer(model, flow).run();
}
} // namespace graft
