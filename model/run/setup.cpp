#include "model/run/setup.h"

#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/state/stored_names.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
std::map<Tensor, std::string> heldAssets(const Model& model)
{
    std::map<Tensor, std::string> assets;
    for (const tf::AssetFileDef& asset : assetsOf(model))
        if (const OpId id = assetOp(model.top, asset); id != noOp && model.files)
            assets[{id, 0}] = "assets/" + asset.filename();
    return assets;
}

/// The first assignment to the variable that needs neither a checkpoint nor a feed, or noOp.
OpId initialAssignment(const Graph& graph, Tensor variable)
{
    const auto isUnavailable = [&](OpId id) { return graph.op(id).has(Trait::Restores) || isDataSource(graph.op(id)); };
    for (const Use& use : graph.uses(variable))
        if (use.slot == 0 && graph.op(use.op).has(Trait::AssignsVariable) &&
            std::ranges::none_of(walkBackward(graph, {&use.op, 1}, {.control = true}).ids(), isUnavailable))
            return use.op;
    return noOp;
}

/// For the variables that the ops read, and that `filled` does not write. An initial value may need another variable,
/// which then comes in an earlier stage.
std::vector<std::vector<OpId>> initialValueStages(const Graph& graph, const ModelState& state, OpSet ops,
                                                  const Accesses& filled)
{
    std::vector<std::vector<OpId>> stages;
    for (std::set<ResourceId> seen; !ops.empty();) {
        std::vector<OpId> stage;
        bool hasNew = false;
        for (const OpId id : ops.ids()) {
            const ResourceId variable = isVariable(graph.op(id)) ? state.flow().carriedBy({id, 0}) : noResource;
            if (variable == noResource || (filled.contains(variable) && filled.at(variable).writes))
                continue;
            if (const OpId assignment = initialAssignment(graph, {id, 0}); assignment != noOp) {
                stage.push_back(assignment);
                hasNew = seen.insert(variable).second || hasNew;
            }
        }
        if (!hasNew && (stage.empty() || stage.size() >= stages.front().size()))
            break;
        std::vector<OpId> values(stage.size());
        std::ranges::transform(stage, values.begin(), [&](OpId id) { return graph.op(id).inputs.at(1).op; });
        ops = walkBackward(graph, values, {.control = true});
        stages.insert(stages.begin(), std::move(stage));
    }
    return stages;
}
} // namespace

std::set<Tensor> tensorsFedOnLoading(const Program& program)
{
    std::set<Tensor> tensors;
    for (const auto& [tensor, path] : heldAssets(program.flat().model()))
        tensors.insert(tensor);
    return tensors;
}

Setup setupFor(const Program& program, const OpSet& ops)
{
    const Model& model = program.flat().model();
    Setup setup{.assets = heldAssets(model)};
    const OpId restore = model.values ? restoreOpOf(model) : noOp;
    if (restore != noOp) {
        setup.checkpoint = {model.top.find(splitPort(model.meta->saver_def().filename_tensor_name()).first), 0};
        setup.stages.push_back({restore});
    }
    if (model.origin.capabilities.isServable) {
        if (const OpId init = initOpOf(model); init != noOp)
            setup.stages.push_back({init});
        return setup;
    }

    // Other files have no loader, so they get what these ops need and no more.
    const ModelState state(model);
    const std::vector<OpId> initialisers = state.initialisersFor(ops);
    const Accesses restored = restore == noOp
                                  ? Accesses()
                                  : state.flow().accessesOf(walkBackward(model.top, {&restore, 1}, {.control = true}));
    for (std::vector<OpId>& stage : initialValueStages(model.top, state, ops, restored)) {
        setup.initialValues = stage;
        setup.stages.push_back(std::move(stage));
    }
    if (!initialisers.empty())
        setup.stages.push_back(initialisers);
    return setup;
}
} // namespace graft
