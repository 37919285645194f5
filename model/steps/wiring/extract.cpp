#include "model/steps/wiring/extract.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/steps/operands.h"
#include "model/steps/wiring/stand_ins.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// The roots, what they need, and the initialisers of the resources among those.
OpSet neededWithInitialisers(const Model& model, std::vector<OpId> roots, const std::set<Tensor>& stops)
{
    const WalkLimits limits{.stops = stops, .control = true};
    std::ranges::copy(ModelState(model).initialisersFor(walkBackward(model.top, roots, limits)),
                      std::back_inserter(roots));
    return walkBackward(model.top, roots, limits);
}

/// Tells of an input that lies before a stop and is still needed, by a path around it.
void warnOfLeak(PatchBuilder& patch, const OpSet& kept, const std::vector<OpId>& roots, const std::set<Tensor>& stops)
{
    const Graph& graph = patch.graph();
    const std::vector<OpId> stopped = producersOf(stops);
    // Each path takes a pass over the graph.
    constexpr int mostPaths = 8;
    std::vector<std::string> pathless;
    for (int leaks = 0; const OpId id : intersection(kept, walkBackward(graph, stopped, {.control = true})).ids()) {
        const Op& op = graph.op(id);
        if (!isDataSource(op))
            continue;
        if (isPlaceholder(op) && stops.contains({id, 0}))
            continue;
        if (++leaks > mostPaths) {
            pathless.push_back(op.name);
            continue;
        }
        const std::vector<std::string> path = opNames(graph, shortestPath(graph, id, roots, stops));
        patch.warn(cat(op.name, " is still needed, by a path around the stops: ", join(path, " > ")));
        if (patch.report().path.empty())
            patch.report().path = path;
    }
    if (!pathless.empty())
        patch.warn(cat("also still needed, by paths around the stops: ", listSome(pathless)));
}

void extract(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    if (!patch.function().empty())
        throw Refusal("a function must keep its arguments and results (inline the call, then extract)");
    const std::vector<Tensor> given = resolveTensors(graph, input.all("--stop"));
    const std::set<Tensor> stops(given.begin(), given.end());
    std::vector<OpId> roots;
    std::set<Tensor> reached;
    const LoopFrames frames(graph);
    for (const std::string& name : input.all("--to")) {
        const OpOrTensor target = resolveName(graph, name);
        if (stops.contains(target.tensor()))
            reached.insert(target.tensor());
        else
            roots.push_back(target.op);
        if (frames.outputFrame(target.op) != LoopFrames::root)
            patch.warn(cat(name, " is ", frames.describe(frames.outputFrame(target.op)), ", so it cannot be fetched"));
    }
    OpSet kept = neededWithInitialisers(patch.model(), roots, stops);
    warnOfLeak(patch, kept, roots, stops);
    for (const Tensor stop : stops) {
        if (std::ranges::any_of(graph.uses(stop), [&](const Use& use) { return kept.contains(use.op); }))
            reached.insert(stop);
        if (!reached.contains(stop))
            patch.warn(cat("the stop ", tensorName(graph, stop), " is not on the way to any target"));
        else if (isPlaceholder(graph.op(stop.op)))
            kept.insert(stop.op);
    }

    const Shapes shapes = shapesUpTo(patch.model(), producersOf(reached), patch.progress());
    for (const OpId id : graph.ops())
        if (!kept.contains(id))
            patch.remove(id);
    StandIns standIns(patch);
    for (const Tensor stop : reached) {
        if (isPlaceholder(graph.op(stop.op)))
            patch.standsFor(stop, stop);
        else
            patch.forwardReferences(stop, standIns.add(stop, patch.freeName(graph.op(stop.op).name), shapes.of(stop)));
    }
    removeUnreachedFunctions(patch);
    patch.editStateEdits().isTrimmed = true;
}
} // namespace

StepKind extractStep()
{
    return {{"extract",
             "Keeps only what the targets need. Stops become Placeholders.",
             "extract --to logits --stop preprocess/output",
             {{"--to", Arity::OneOrMore, "An op or a tensor to keep.", "X", Takes::Op},
              {"--stop", Arity::Any, "A tensor to feed instead of computing it.", "TENSOR", Takes::Tensor}}},
            extract};
}
} // namespace graft
