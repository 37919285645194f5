#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/steps/core_steps.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"
#include "model/graph/ports.h"

namespace graft {
OpId resolveNode(const Graph& graph, std::string_view name)
{
    const OpId id = resolveOp(graph, name);
    switch (graph.op(id).kind) {
    case OpKind::Node: return id;
    case OpKind::Missing: throw Refusal(cat("there is no op named ", name, ", only inputs that read it"));
    default: throw Refusal(cat(name, " is part of the function's signature, which its callers rely on"));
    }
}

std::vector<OpId> resolveSelection(const Graph& graph, const Words& names)
{
    OpSet chosen;
    for (const std::string& name : names) {
        if (!name.ends_with('/') || graph.find(name) != noOp) {
            chosen.insert(resolveNode(graph, name));
            continue;
        }
        std::vector<OpId> members = graph.nodes();
        std::erase_if(members, [&](OpId id) { return !graph.op(id).name.starts_with(name); });
        if (members.empty()) {
            std::set<std::string_view> scopes;
            for (const OpId id : graph.nodes())
                scopes.insert(std::string_view(graph.op(id).name).substr(0, graph.op(id).name.rfind('/') + 1));
            scopes.erase("");
            throw Refusal(cat("there is no scope named ", name, suggest(name, {scopes.begin(), scopes.end()})));
        }
        for (const OpId id : members)
            chosen.insert(id);
    }
    return chosen.ids();
}

DType evidentType(const Graph& graph, Tensor tensor)
{
    DType type = graph.dtype(tensor);
    for (const Use& use : graph.uses(tensor))
        if (type == tf::DT_INVALID)
            type = inputType(graph.op(use.op), use.slot);
    return type;
}

bool liesOnBranch(const Graph& graph, Tensor tensor)
{
    OpSet seen;
    for (std::vector<Tensor> pending{tensor}; !pending.empty();) {
        const Tensor next = pending.back();
        pending.pop_back();
        const Op& op = graph.op(next.op);
        if (isSwitch(op) && !next.isControl())
            return true;
        if (!isMerge(op) && !isExit(op) && seen.insert(next.op))
            pending.insert(pending.end(), op.inputs.begin(), op.inputs.end());
    }
    return false;
}

bool isBranchPivot(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    return isIdentity(op) && !op.inputs.empty() && !op.inputs[0].isControl() && isSwitch(graph.op(op.inputs[0].op));
}
} // namespace graft
