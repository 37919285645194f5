#include "model/steps/wiring/idle_waits.h"

#include "model/graph/branches.h"
#include "model/graph/call_effects.h"
#include "model/graph/calls.h"
#include "model/graph/loop_frames.h"

namespace graft {
OpSet opsNotWorthWaitingFor(const Model& model)
{
    CallEffects effects(model);
    // On a branch or in a loop, a control edge also says where an op runs.
    const Graph& graph = model.top;
    const Branches branches(graph);
    const LoopFrames frames(graph);
    OpSet idle;
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        const bool isFrozenRead = isIdentity(op) && isConst(graph.op(behindIdentities(graph, {id, 0}).op));
        const bool onlyReads = isFrozenRead || op.has(Trait::ReadsVariable) || op.has(Trait::ReadsTable) ||
                               (!calleesOf(model, op).empty() && !effects.hasEffect(op));
        if (onlyReads && std::ranges::all_of(op.controlInputs(), [&](OpId from) { return idle.contains(from); }) &&
            !branches.hold({id, controlPort}) && frames.outermostLoop(id) == LoopFrames::root)
            idle.insert(id);
    }
    return idle;
}
} // namespace graft
