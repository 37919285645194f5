#include "model/steps/wiring/extract.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/held_outputs.h"
#include "model/edit/rewriter.h"
#include "model/edit/signatures.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/state/variables.h"
#include "model/steps/operands.h"
#include "model/steps/wiring/idle_waits.h"
#include "model/steps/wiring/lasting_writes.h"
#include "model/steps/wiring/stand_ins.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
WalkLimits limitsOfPart(const Model& model, const std::set<Tensor>& stops)
{
    WalkLimits limits{.stops = stops, .control = true};
    if (!servingSignatureKey(model).empty())
        for (const OpId id : opsNotWorthWaitingFor(model).ids())
            limits.stops.insert({id, controlPort});
    return limits;
}

/// Without a checkpoint, a variable has nothing but its initialiser to fill it.
OpSet withVariableInitialisers(const PatchBuilder& patch, OpSet needed, const std::set<Tensor>& stops)
{
    const Graph& graph = patch.graph();
    const OpSet named = opsNamedByMeta(patch);
    // A collection lists a variable only together with a read of it.
    const auto belongsTo = [&](OpId variable, OpId id) {
        const Op& op = graph.op(id);
        const std::string scope = graph.op(variable).name + '/';
        return op.is({"Assign", "AssignVariableOp"})
                   ? named.contains(id) || op.name == scope + "Assign"
                   : op.is({"ReadVariableOp", "Identity"}) && named.contains(id) && op.name.starts_with(scope);
    };
    while (true) {
        std::vector<OpId> missing;
        for (const OpId id : needed.ids())
            for (const Use& use : isVariable(graph.op(id)) ? graph.uses(id) : std::span<const Use>())
                if (use.slot == 0 && !needed.contains(use.op) && belongsTo(id, use.op))
                    missing.push_back(use.op);
        if (missing.empty())
            return needed;
        needed = unionOf(std::move(needed), walkBackward(graph, missing, {.stops = stops, .control = true}));
    }
}

/// The roots, what they need, and the initialisers of the resources among those.
OpSet neededWithInitialisers(const PatchBuilder& patch, const std::vector<OpId>& roots, const WalkLimits& limits,
                             const std::set<Tensor>& stops)
{
    const Model& model = patch.model();
    OpSet needed = walkBackward(model.top, roots, limits);
    if (!hasCheckpoint(model))
        needed = withVariableInitialisers(patch, std::move(needed), stops);
    if (allInitialisers(model).empty())
        return needed;
    return unionOf(
        needed, walkBackward(model.top, ModelState(model).initialisersFor(needed), {.stops = stops, .control = true}));
}

/// The default signature gets each target that no signature gives.
void serveTargets(PatchBuilder& patch, const OpSet& kept, const std::set<Tensor>& stops, std::vector<Tensor> targets)
{
    const Model& model = patch.original();
    const Graph& graph = model.top;
    const LoopFrames frames(graph);
    const auto stays = [&](const End& end) { return kept.contains(end.tensor.op) || stops.contains(end.tensor); };
    std::set<Tensor> given;
    bool keepsAnOutput = false;
    for (const std::string& key : signatureKeys(model)) {
        for (const End& output : signatureEnds(graph, model.meta->signature_def().at(key)).outputs) {
            given.insert(output.tensor);
            keepsAnOutput = keepsAnOutput || stays(output);
        }
    }
    std::erase_if(targets, [&](Tensor target) {
        return graph.dtype(target) == tf::DT_INVALID || frames.outputFrame(target.op) != LoopFrames::root ||
               !given.insert(target).second;
    });
    const std::string key = servingSignatureKey(model);
    if (key.empty() || targets.empty())
        return;

    const Shapes shapes = shapesUpTo(model, producersOf({targets.begin(), targets.end()}), patch.progress());
    auto& outputs = *patch.editMeta().mutable_signature_def()->at(key).mutable_outputs();
    const std::string onlyKey =
        !keepsAnOutput && outputs.size() == 1 && targets.size() == 1 ? outputs.begin()->first : "";
    if (!keepsAnOutput)
        outputs.clear();
    for (int number = 0; const Tensor target : targets) {
        while (outputs.contains(cat("output_", number)))
            ++number;
        outputs[onlyKey.empty() ? cat("output_", number) : onlyKey] = tensorInfoOf(graph, target, shapes.of(target));
    }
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
} // namespace

void extractTargets(PatchBuilder& patch, const Words& targetNames, const Words& stopNames)
{
    const Graph& graph = patch.graph();
    const std::vector<Tensor> given = resolveTensors(graph, stopNames);
    const std::set<Tensor> stops(given.begin(), given.end());
    std::vector<OpId> roots;
    std::vector<Tensor> targets;
    std::set<Tensor> reached;
    const LoopFrames frames(graph);
    for (const std::string& name : targetNames) {
        const OpOrTensor target = resolveName(graph, name);
        targets.push_back(target.tensor());
        if (stops.contains(target.tensor()))
            reached.insert(target.tensor());
        else
            roots.push_back(target.op);
        if (frames.outputFrame(target.op) != LoopFrames::root)
            patch.warn(cat(name, " is ", frames.describe(frames.outputFrame(target.op)), ", so it cannot be fetched"));
    }
    const WalkLimits limits = limitsOfPart(patch.model(), stops);
    waitForOwedWrites(patch, roots, limits);
    OpSet kept = neededWithInitialisers(patch, roots, limits, stops);
    warnOfLeak(patch, kept, roots, stops);
    for (const Tensor stop : stops) {
        if (std::ranges::any_of(graph.uses(stop), [&](const Use& use) { return kept.contains(use.op); }))
            reached.insert(stop);
        if (!reached.contains(stop))
            patch.warn(cat("the stop ", tensorName(graph, stop), " is not on the way to any target"));
        else if (isPlaceholder(graph.op(stop.op)))
            kept.insert(stop.op);
    }

    serveTargets(patch, kept, reached, targets);
    chooseOutputs(patch, targets);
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

StepKind extractStep()
{
    return {{"extract",
             "Keeps only what the targets need. Stops become Placeholders.",
             "extract --to logits --stop preprocess/output",
             {{"--to", Arity::OneOrMore, "An op or a tensor to keep.", "X", Takes::Op},
              {"--stop", Arity::Any, "A tensor to feed instead of computing it.", "TENSOR", Takes::Tensor}}},
            [](PatchBuilder& patch, const StepInput& input) {
                extractTargets(patch, input.all("--to"), input.all("--stop"));
            },
            WorksIn::TopLevel};
}
} // namespace graft
