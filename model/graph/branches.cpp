#include "model/graph/branches.h"

namespace graft {
Branches::Branches(const Graph& graph)
{
    if (graph.census().switches == 0)
        return;
    std::vector<OpId> pending = graph.ops();
    std::erase_if(pending, [&](OpId id) { return !isSwitch(graph.op(id)); });
    m_switches = OpSet(pending);
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        for (const Use& use : graph.uses(id))
            if (hold({id, use.port}) && !isMerge(graph.op(use.op)) && !isExit(graph.op(use.op)) &&
                m_behind.insert(use.op))
                pending.push_back(use.op);
    }
}

bool isBranchPivot(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    return isIdentity(op) && !op.inputs.empty() && !op.inputs[0].isControl() && isSwitch(graph.op(op.inputs[0].op));
}
} // namespace graft
