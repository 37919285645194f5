#include "model/steps/wiring/idle_waits.h"

#include "model/graph/branches.h"
#include "model/graph/call_order.h"
#include "model/graph/calls.h"
#include "model/graph/loop_frames.h"

namespace graft {
namespace {
bool hasEffect(const Model& model, const Op& op, const std::set<std::string>& functionsWithEffects)
{
    const std::vector<Callee> callees = calleesOf(model, op);
    if (!callees.empty())
        return std::ranges::any_of(
            callees, [&](const Callee& callee) { return functionsWithEffects.contains(callee.function); });
    return op.kind == OpKind::Node && (!op.definition || op.definition->is_stateful()) &&
           !op.has(Trait::ReadsVariable) && !op.has(Trait::ReadsTable);
}
} // namespace

OpSet opsNotWorthWaitingFor(const Model& model)
{
    std::set<std::string> functionsWithEffects;
    for (const Function* function : calleesFirst(model, model.top))
        if (std::ranges::any_of(function->body.nodes(),
                                [&](OpId id) { return hasEffect(model, function->body.op(id), functionsWithEffects); }))
            functionsWithEffects.insert(function->name());

    // On a branch or in a loop, a control edge also says where an op runs.
    const Graph& graph = model.top;
    const Branches branches(graph);
    const LoopFrames frames(graph);
    OpSet idle;
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        const bool isFrozenRead = isIdentity(op) && isConst(graph.op(behindIdentities(graph, {id, 0}).op));
        const bool onlyReads = isFrozenRead || op.has(Trait::ReadsVariable) || op.has(Trait::ReadsTable) ||
                               (!calleesOf(model, op).empty() && !hasEffect(model, op, functionsWithEffects));
        if (onlyReads && std::ranges::all_of(op.controlInputs(), [&](OpId from) { return idle.contains(from); }) &&
            !branches.hold({id, controlPort}) && frames.outermostLoop(id) == LoopFrames::root)
            idle.insert(id);
    }
    return idle;
}
} // namespace graft
