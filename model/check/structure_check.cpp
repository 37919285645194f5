#include "model/check/structure_check.h"

#include "model/base/text.h"
#include "model/graph/loop_frames.h"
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
    const LoopFrames frames(graph);
    std::map<LoopFrames::FrameId, OpId> conditions;
    for (const OpId id : graph.ops()) {
        if (!frames.isKnown(id))
            continue;
        const Op& op = graph.op(id);
        const LoopFrames::FrameId frame = frames.inputFrame(id);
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
        else if (frame == LoopFrames::root && (isExit(op) || isNextIteration(op)))
            inspection.error(id, "frames",
                             cat(op.name, " is a loop's ", op.type, ", but its input is from outside any loop frame"));
        else if (op.type == "LoopCond" && frame != LoopFrames::root && !conditions.emplace(frame, id).second)
            inspection.error(id, "loop-cond",
                             cat(op.name, " and ", graph.op(conditions[frame]).name, " both steer the loop ",
                                 frames.name(frame), " (each loop needs its own frame_name)"));
    }
}

/// What imports, but ends a run without a value or never ends it.
void checkLoopWiring(Inspection& inspection)
{
    const Graph& graph = inspection.graph;
    OpSet steered;
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        const bool followsSwitch = std::ranges::any_of(op.inputs, [&](Tensor input) {
            return steered.contains(input.op) || (isSwitch(graph.op(input.op)) && !input.isControl());
        });
        if (isExit(op) || (followsSwitch && !isEnter(op)))
            steered.insert(id);
        if (isNextIteration(op) && !followsSwitch)
            inspection.warning(id, "unsteered",
                               cat(op.name, " depends on no Switch, so it fires even after the loop's last iteration "
                                            "(add a control input from the loop's body)"));
        if (!isEnter(op))
            continue;
        if (op.attrs.contains("frame_name") && op.attr("frame_name").s().empty() &&
            !op.attr("frame_name").has_placeholder())
            inspection.error(id, "frame-name", cat(op.name, " has an empty frame_name"));
        const auto isMerged = [&](const Use& use) { return use.isControl() || isMerge(graph.op(use.op)); };
        if (!op.attr("is_constant").b() && !graph.uses(id).empty() && std::ranges::none_of(graph.uses(id), isMerged))
            inspection.warning(id, "first-iteration", cat(op.name, " gives its value to the first iteration only"))
                .fix = fixIn(inspection, "Set is_constant", {{"set-attr", opName(graph, id), "is_constant=true"}});
    }
}
} // namespace

bool leadsToCycle(const Graph& graph, std::span<const OpId> ops)
{
    // A depth-first search, which has found a cycle when it meets an op on its own path.
    OpSet seen;
    OpSet onPath;
    std::vector<std::pair<OpId, std::span<const Use>>> path;
    const auto enter = [&](OpId id) {
        if (!seen.insert(id))
            return;
        onPath.insert(id);
        path.emplace_back(id, graph.uses(id));
    };
    for (const OpId start : ops) {
        enter(start);
        while (!path.empty()) {
            auto& [id, unvisited] = path.back();
            if (unvisited.empty()) {
                onPath.erase(id);
                path.pop_back();
                continue;
            }
            const Use use = unvisited.front();
            unvisited = unvisited.subspan(1);
            if (isBackEdge(graph, {id, use.port}, use.op))
                continue;
            if (onPath.contains(use.op))
                return true;
            enter(use.op);
        }
    }
    return false;
}

void checkStructure(Inspection& inspection)
{
    checkCycles(inspection);
    if (hasLoopFrames(inspection.graph)) {
        checkFrames(inspection);
        checkLoopWiring(inspection);
    }
}
} // namespace graft
