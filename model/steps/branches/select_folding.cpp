#include "model/steps/branches/select_folding.h"

#include "model/edit/rewriter.h"
#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"
#include "model/shapes/broadcasting.h"

namespace graft {
bool foldSelects(PatchBuilder& patch, const BranchAnalysis& analysis, const BranchOptions& options)
{
    const Graph& graph = patch.graph();
    std::vector<OpId> selects = analysis.order();
    std::erase_if(selects, [&](OpId id) { return !graph.contains(id) || !analysis.selectedSlot(id); });
    if (selects.empty())
        return false;
    const Shapes shapes = shapesWithoutCallRecords(patch.model(), patch.function(), selects, patch.progress());
    const Branches branches(graph);
    const bool hasLoops = hasLoopFrames(graph);
    Rewriter rewriter(patch);
    for (const OpId id : selects) {
        const Op& op = graph.op(id);
        const Tensor taken = op.inputs[*analysis.selectedSlot(id)];
        const std::array others{op.inputs[0], op.inputs[3 - *analysis.selectedSlot(id)]};
        if (op.type == "SelectV2" &&
            !std::ranges::all_of(others, [&](Tensor other) { return broadcastsInto(graph, shapes, other, taken); }))
            continue;
        // Another input may be what ties the Select to a branch, or to the body of a loop.
        for (const Tensor other : others)
            if (options.keepsOrder || (branches.hold(other) && (hasLoops || !branches.hold(taken))))
                rewriter.addWait(id, rewriter.pivotOf(other));
        rewriter.replace(id, makeIdentity({}, taken, op.attr("T").type()));
    }
    for (const OpId id : analysis.order())
        if (graph.contains(id) && (options.kept.contains(id) || (isConst(graph.op(id)) && analysis.known({id, 0}))))
            rewriter.keep(id);
    const bool hasFolded = rewriter.commit();
    rewriter.removeLeftovers();
    return hasFolded;
}
} // namespace graft
