#include "model/state/resource_flow.h"

#include "model/base/text.h"
#include "model/graph/call_order.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"

// Each function is traced once, callees first, into a summary of what it does to its arguments and to its own
// resources, and of which of them it returns. Tracing carries each handle forward from its source along the ops that
// pass it on. At a call, the callee's summary stands in for its body.

namespace graft {
namespace {
/// Inside a function, what a tensor carries is a resource or, numbered from -1 downwards, one of the arguments.
ResourceId argumentAsResource(int position)
{
    return -1 - position;
}

ResourceKind resourceKindOf(const Op& maker)
{
    if (isVariable(maker))
        return ResourceKind::Variable;
    if (maker.has(Trait::StaticTable))
        return ResourceKind::StaticTable;
    return maker.has(Trait::MutableTable) ? ResourceKind::MutableTable : ResourceKind::Other;
}

/// What an op that is no call does with a handle. An op that Graft knows nothing of may do anything.
Access accessBy(const Op& op, int slot)
{
    if (op.has(Trait::TestsVariable))
        return {};
    if (slot == 0 && (op.has(Trait::AssignsVariable) || op.has(Trait::FillsTable)))
        return {.writes = true, .fills = true};
    return {.reads = true, .writes = !op.has(Trait::ReadsVariable) && !op.has(Trait::ReadsTable)};
}

/// The ports at which an op hands on the handle that it takes. None for an op that uses it.
std::vector<int> portsPassingOn(const Op& op, int slot)
{
    if (isSwitch(op))
        return {0, 1};
    if (op.has(Trait::PassesInputs))
        return {slot};
    if (isEnter(op) || isExit(op) || isMerge(op) || isNextIteration(op) || op.kind == OpKind::Result)
        return {0};
    return {};
}
} // namespace

class ResourceFlow::Tracer {
public:
    Tracer(const Model& model, ResourceFlow& flow) : m_model(model), m_flow(flow) {}

    void run()
    {
        for (const Function* function : calleesFirst(m_model, m_model.top))
            m_summaries.emplace(function->name(), summarise(*function));
        Trace top = trace(m_model.top);
        for (const Tensor source : top.sources)
            for (const ResourceId id : top.carried[source])
                if (m_flow.m_resources[id].handle.op == noOp)
                    m_flow.m_resources[id].handle = source;
        m_flow.m_carried = std::move(top.carried);
        m_flow.m_sources = std::move(top.sources);
        m_flow.m_accesses = std::move(top.accesses);
    }

private:
    /// All that a caller needs to know of a function.
    struct Summary {
        Accesses accesses;
        std::vector<std::set<ResourceId>> results;
    };

    struct Trace {
        std::map<Tensor, std::set<ResourceId>> carried;
        std::set<Tensor> sources;
        std::map<OpId, Accesses> accesses;
        std::vector<std::pair<Tensor, ResourceId>> pending;

        void reach(Tensor tensor, ResourceId id)
        {
            if (carried[tensor].insert(id).second)
                pending.emplace_back(tensor, id);
        }

        void start(Tensor tensor, ResourceId id)
        {
            sources.insert(tensor);
            reach(tensor, id);
        }
    };

    ResourceId resourceMadeBy(const OpPtr& maker)
    {
        const std::string label = resourceLabel(*maker);
        const auto id = static_cast<ResourceId>(m_flow.m_resources.size());
        if (!label.empty() && !m_flow.m_byLabel.emplace(label, id).second)
            return m_flow.m_byLabel.at(label);
        m_flow.m_resources.push_back({resourceKindOf(*maker), maker, label});
        return id;
    }

    Summary summarise(const Function& function)
    {
        Trace body = trace(function.body);
        Summary summary;
        for (const auto& [op, accesses] : body.accesses)
            for (const auto& [id, access] : accesses)
                summary.accesses[id] |= access;
        for (const OpId result : resultsOf(function))
            summary.results.push_back(body.carried[{result, 0}]);
        return summary;
    }

    Trace trace(const Graph& graph)
    {
        Trace trace;
        for (int position = 0; const OpId id : graph.ops()) {
            const Op& op = graph.op(id);
            if (op.kind == OpKind::Argument) {
                if (graph.dtype({id, 0}) == tf::DT_RESOURCE)
                    trace.reach({id, 0}, argumentAsResource(position));
                ++position;
            } else if (makesResource(op)) {
                trace.start({id, 0}, resourceMadeBy(graph.record(id)));
            } else {
                for (const Callee& callee : calleesOf(m_model, op))
                    takeOwnResources(trace, id, callee);
            }
        }
        while (!trace.pending.empty()) {
            const auto [tensor, id] = trace.pending.back();
            trace.pending.pop_back();
            for (const Use& use : graph.uses(tensor))
                follow(trace, graph, use, id);
        }
        return trace;
    }

    /// A call does what its function does to the resources that the function makes itself, and may return them.
    void takeOwnResources(Trace& trace, OpId call, const Callee& callee) const
    {
        const auto summary = m_summaries.find(callee.function);
        if (summary == m_summaries.end())
            return;
        for (const auto& [id, access] : summary->second.accesses)
            if (id >= 0)
                trace.accesses[call][id] |= access;
        for (int port = 0; callee.givesOutputs && port < std::ssize(summary->second.results); ++port)
            for (const ResourceId id : summary->second.results[port])
                if (id >= 0)
                    trace.start({call, port}, id);
    }

    void follow(Trace& trace, const Graph& graph, const Use& use, ResourceId id) const
    {
        const Op& op = graph.op(use.op);
        if (!takesHandle(graph, use)) {
            trace.accesses[use.op][id].reads = true;
            return;
        }
        const std::vector<int> ports = portsPassingOn(op, use.slot);
        for (const int port : ports)
            trace.reach({use.op, port}, id);
        const std::vector<Callee> callees = calleesOf(m_model, op);
        if (ports.empty() && callees.empty())
            trace.accesses[use.op][id] |= accessBy(op, use.slot);
        for (const Callee& callee : callees)
            passInto(trace, use, id, callee);
    }

    void passInto(Trace& trace, const Use& use, ResourceId id, const Callee& callee) const
    {
        const auto summary = m_summaries.find(callee.function);
        // Only a recursive function has no summary yet.
        if (summary == m_summaries.end() || !callee.firstInput || use.slot < *callee.firstInput) {
            trace.accesses[use.op][id] |= {.reads = true, .writes = true};
            return;
        }
        const ResourceId argument = argumentAsResource(use.slot - *callee.firstInput);
        if (const auto access = summary->second.accesses.find(argument); access != summary->second.accesses.end())
            trace.accesses[use.op][id] |= access->second;
        for (int port = 0; callee.givesOutputs && port < std::ssize(summary->second.results); ++port)
            if (summary->second.results[port].contains(argument))
                trace.reach({use.op, port}, id);
    }

    const Model& m_model;
    ResourceFlow& m_flow;
    std::map<std::string, Summary> m_summaries;
};

Access& Access::operator|=(const Access& other)
{
    *this = {reads || other.reads, writes || other.writes, fills || other.fills};
    return *this;
}

ResourceFlow::ResourceFlow(const Model& model)
{
    Tracer(model, *this).run();
}

ResourceId ResourceFlow::carriedBy(Tensor tensor) const
{
    const auto found = m_carried.find(tensor);
    return found != m_carried.end() && found->second.size() == 1 ? *found->second.begin() : noResource;
}

ResourceId ResourceFlow::withLabel(const std::string& label) const
{
    const auto found = m_byLabel.find(label);
    return found == m_byLabel.end() ? noResource : found->second;
}

Accesses ResourceFlow::accessesOf(const OpSet& ops) const
{
    Accesses all;
    for (const OpId op : ops.ids())
        if (const auto own = m_accesses.find(op); own != m_accesses.end())
            for (const auto& [id, access] : own->second)
                all[id] |= access;
    return all;
}

bool makesResource(const Op& op)
{
    if (!op.definition || !op.definition->is_stateful() ||
        (!findAttrDef(*op.definition, "shared_name") && !op.has(Trait::Anonymous)))
        return false;
    return outputType(op, 0) == tf::DT_RESOURCE || isRef(outputType(op, 0));
}

std::string resourceLabel(const Op& maker)
{
    std::string name = maker.attr("shared_name").s();
    if (name.empty() && ((isVariable(maker) && !isResourceVariable(maker)) || maker.attr("use_node_name_sharing").b()))
        name = maker.name;
    // All VarHandleOps without a name are one variable.
    if (name == unsharedName || (name.empty() && !isResourceVariable(maker)))
        return {};
    return cat(isVariable(maker) ? "variable\n" : "other\n", maker.attr("container").s(), '\n', name);
}

bool takesHandle(const Graph& graph, const Use& use)
{
    const Op& op = graph.op(use.op);
    return !isRef(graph.dtype(op.inputs[use.slot])) || isRef(inputType(op, use.slot));
}
} // namespace graft
