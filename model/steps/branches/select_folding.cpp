#include "model/steps/branches/select_folding.h"

#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"
#include "model/shapes/broadcasting.h"
#include "model/steps/branches/branch_folding.h"

namespace graft {
namespace {
/// Removes those of the ops that nothing reads any more, and so on backwards. Inputs and state stay.
void removeOrphans(PatchBuilder& patch, std::vector<OpId> pending, const BranchAnalysis& analysis)
{
    const Graph& graph = patch.graph();
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        const Op& op = graph.op(id);
        const bool isRead =
            std::ranges::any_of(graph.uses(id), [&](const Use& use) { return !patch.isRemoved(use.op); });
        const bool isGiven = isConst(op) && analysis.known({id, 0});
        if (patch.isRemoved(id) || isRead || isGiven || op.kind != OpKind::Node || op.has(Trait::Feedable) ||
            isVariable(op) || op.has(Trait::RoutesControl) || op.has(Trait::WritesVariable))
            continue;
        patch.remove(id);
        for (const Tensor input : op.dataInputs())
            pending.push_back(input.op);
    }
    patch.commit();
}
} // namespace

bool foldSelects(PatchBuilder& patch, const BranchAnalysis& analysis, const BranchOptions& options)
{
    const Graph& graph = patch.graph();
    std::vector<OpId> selects = analysis.order();
    std::erase_if(selects, [&](OpId id) { return !graph.contains(id) || !analysis.selectedSlot(id); });
    if (selects.empty())
        return false;
    const Shapes shapes = shapesWithoutCallRecords(patch.model(), patch.function(), patch.progress());
    const Branches branches(graph);
    const bool hasLoops = hasLoopFrames(graph);
    std::vector<OpId> unread;
    for (const OpId id : selects) {
        const Op& op = graph.op(id);
        const Tensor taken = op.inputs[*analysis.selectedSlot(id)];
        const std::array others{op.inputs[0], op.inputs[3 - *analysis.selectedSlot(id)]};
        if (op.type == "SelectV2" &&
            !std::ranges::all_of(others, [&](Tensor other) { return broadcastsInto(graph, shapes, other, taken); }))
            continue;
        Op identity = makeIdentity(op.name, taken, op.attr("T").type());
        identity.device = op.device;
        for (const OpId awaited : op.controlInputs())
            identity.addControlInput(awaited);
        for (const Tensor other : others) {
            unread.push_back(other.op);
            // It may be what ties the Select to a branch, or to the body of a loop.
            if (options.keepsOrder || (branches.hold(other) && (hasLoops || !branches.hold(taken))))
                identity.addControlInput(pivotOf(patch, other));
        }
        patch.edit(id) = std::move(identity);
    }
    patch.commit();
    removeOrphans(patch, unread, analysis);
    return !unread.empty();
}
} // namespace graft
