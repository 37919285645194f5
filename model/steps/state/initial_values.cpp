#include "model/steps/state/initial_values.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/steps/calls/call_expansion.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// Assignments in calls that nest deeper are refused like any other write.
constexpr int mostInitCallDepth = 32;

/// Whether it is the same at every run: it needs only constants, and variables that the init op leaves alone.
bool isFixedValue(const Model& model, const ModelState& state, Tensor value, const Accesses& initialising)
{
    const OpSet ops = walkBackward(model.top, {&value.op, 1}, {.control = true});
    const auto varies = [&](OpId id) {
        const Op& op = model.top.op(id);
        return isPlaceholder(op) || (op.isStateful() && !isVariable(op) && !op.has(Trait::ReadsVariable));
    };
    return std::ranges::none_of(ops.ids(), varies) &&
           std::ranges::none_of(state.flow().accessesOf(ops),
                                [&](const auto& entry) { return initialising.at(entry.first).writes; });
}
} // namespace

void inlineInitialAssignments(PatchBuilder& patch, const OpSet& served)
{
    for (int depth = 0; depth < mostInitCallDepth && initOpOf(patch.model()) != noOp; ++depth) {
        const Model model = patch.model();
        const ModelState state(model);
        const auto writesVariable = [&](const auto& entry) {
            return entry.second.writes && state.resources()[entry.first].kind == ResourceKind::Variable;
        };
        bool hasInlined = false;
        for (const OpId id : walkBackward(model.top, state.initialisersFor(served), {.control = true}).ids()) {
            const Function* callee = plainCallee(model, model.top.op(id));
            if (!callee || std::ranges::none_of(state.flow().accessesOf(OpSet({&id, 1})), writesVariable) ||
                obstacleToInlining(model.top.op(id), *callee, true))
                continue;
            expandCall(patch, id, *callee, {.ordersEffects = [](Tensor) { return false; }});
            hasInlined = true;
        }
        patch.commit();
        if (!hasInlined)
            return;
    }
}

InitialValues takeInitialValues(PatchBuilder& patch, const Model& model, const ModelState& state, const OpSet& served)
{
    const Graph& graph = model.top;
    const OpSet work = walkBackward(graph, initialisersOf(model), {.control = true});
    const Accesses initialising = state.flow().accessesOf(work);
    OpSet assets;
    for (const tf::AssetFileDef& asset : assetsOf(model))
        if (assetOp(graph, asset) != noOp)
            assets.insert(assetOp(graph, asset));

    InitialValues initial;
    for (const OpId id : work.ids()) {
        const Op& assign = graph.op(id);
        const bool isAssignment =
            assign.has(Trait::AssignsVariable) && assign.dataInputs().size() == 2 && patch.graph().contains(id);
        const ResourceId resource = isAssignment ? state.flow().carriedBy(assign.inputs[0]) : noResource;
        const OpId variable = resource == noResource ? noOp : state.resources()[resource].handle.op;
        // A second assignment stays, and is refused with all other writes.
        if (variable == noOp || !isVariable(graph.op(variable)) || initial.values.contains(variable))
            continue;
        const Tensor value = assign.inputs[1];
        const bool isAsset = assets.contains(behindIdentities(graph, value).op);
        if (isAsset && served.contains(variable)) {
            initial.assetPaths.insert(variable);
            patch.warn(cat(graph.op(variable).name, " stays a variable, because it holds the path of an asset"));
            continue;
        }
        if (served.contains(id) || (served.contains(variable) && !isFixedValue(model, state, value, initialising)))
            throw Refusal(cat("the outputs need ", graph.op(variable).name, ", which ", assign.name,
                              " writes when the model is loaded"));
        initial.values[variable] = makeIdentity(graph.op(variable).name, value, graph.dtype(value));
        Op passing = makeIdentity(assign.name, value, graph.dtype(value));
        for (const OpId from : assign.controlInputs())
            passing.addControlInput(from);
        patch.edit(id) = std::move(passing);
    }
    return initial;
}
} // namespace graft
