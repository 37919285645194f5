#include "model/base/text.h"
#include "model/check/check.h"
#include "model/graph/frames.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"

#include <algorithm>

namespace graft {
namespace {
void checkCycles(Inspection& inspection)
{
    const Graph& graph = inspection.graph;
    const OpSet ordered(topologicalOrder(graph));
    OpSet seen;
    // Every op left out of the order has an input that is left out too, so following those runs into a cycle.
    for (const OpId start : graph.ops()) {
        std::vector<OpId> trail;
        OpId id = start;
        while (!ordered.contains(id) && seen.insert(id)) {
            trail.push_back(id);
            id = std::ranges::find_if(graph.op(id).inputs, [&](Tensor input) {
                     return !ordered.contains(input.op) && !isBackEdge(graph, input, id);
                 })->op;
        }
        std::vector<OpId> cycle(std::ranges::find(trail, id), trail.end());
        if (cycle.empty())
            continue;
        std::ranges::reverse(cycle);
        std::ranges::rotate(cycle, std::ranges::min_element(cycle));
        inspection.error(cycle[0], "cycle",
                         cat(graph.op(cycle[0]).name, " would wait for itself, in a cycle through ",
                             listSome(opNames(graph, cycle))));
    }
}

void checkFrames(Inspection& inspection)
{
    const Graph& graph = inspection.graph;
    const Frames frames(graph);
    std::map<Frames::FrameId, OpId> conditions;
    for (const OpId id : graph.ops()) {
        if (!frames.isKnown(id))
            continue;
        const Op& op = graph.op(id);
        const Frames::FrameId frame = frames.inputFrame(id);
        const auto isFrom = [&](bool same) {
            return [&, same](Tensor input) {
                return frames.isKnown(input.op) && (frames.outputFrame(input.op) == frame) == same;
            };
        };
        if (const auto stranger = std::ranges::find_if(op.inputs, isFrom(false)); stranger != op.inputs.end())
            inspection.error(id, "frames",
                             cat(op.name, " would mix loop frames: ",
                                 tensorName(graph, *std::ranges::find_if(op.inputs, isFrom(true))), " is ",
                                 frames.describe(frame), ", and ", tensorName(graph, *stranger), " is ",
                                 frames.describe(frames.outputFrame(stranger->op)),
                                 " (a tensor enters a loop through an Enter, and leaves through an Exit)"));
        else if (frame == Frames::root && (isExit(op) || isNextIteration(op)))
            inspection.error(id, "frames",
                             cat(op.name, " is a loop's ", op.type, ", but its input is from outside any loop frame"));
        else if (op.type == "LoopCond" && frame != Frames::root && !conditions.emplace(frame, id).second)
            inspection.error(id, "loop-cond",
                             cat(op.name, " and ", graph.op(conditions[frame]).name, " both steer the loop ",
                                 frames.name(frame), " (each loop needs its own frame_name)"));
    }
}
} // namespace

void checkStructure(Inspection& inspection)
{
    checkCycles(inspection);
    const std::vector<OpPtr>& records = inspection.graph.records();
    if (std::ranges::any_of(records, [](const OpPtr& op) { return op && (isEnter(*op) || isExit(*op)); }))
        checkFrames(inspection);
}
} // namespace graft
