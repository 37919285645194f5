#include "model/steps/wiring/discard.h"

#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/roles.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/steps/operands.h"
#include "model/walk/walk.h"

// Housekeeping keeps nothing alive: an initialiser, a summary or a saver goes with what it serves. Anything else that
// stays keeps all that it needs.

namespace graft {
namespace {
/// What callers fetch, by any signature.
std::vector<OpId> opsOfOutputs(const PatchBuilder& patch)
{
    const Model& model = patch.model();
    if (!patch.function().empty())
        return patch.graph().ops(OpKind::Result);
    std::vector<End> outputs = endsOf(model).outputs;
    for (const std::string& key : signatureKeys(model))
        std::ranges::move(signatureEnds(model.top, model.meta->signature_def().at(key)).outputs,
                          std::back_inserter(outputs));
    std::vector<OpId> ops(outputs.size());
    std::ranges::transform(outputs, ops.begin(), [](const End& end) { return end.tensor.op; });
    return ops;
}

/// The seeds and all that they need, less what the outputs and the other ops need.
OpSet neededOnlyBy(const PatchBuilder& patch, const std::vector<OpId>& seeds, std::span<const Role> roles)
{
    const Graph& graph = patch.graph();
    OpSet ops = walkBackward(graph, seeds, {.control = true});
    std::vector<OpId> roots = opsOfOutputs(patch);
    for (const OpId id : graph.ops())
        if (graph.op(id).kind != OpKind::Node || (!ops.contains(id) && roles[id] != Role::Housekeeping))
            roots.push_back(id);
    // A function waits for all its reads of variables, which does not make them needed.
    WalkLimits limits{.control = true};
    for (const OpId id : ops.ids())
        if (graph.op(id).has(Trait::GivesVariableValue) && graph.op(id).isStateful())
            limits.stops.insert({id, controlPort});
    for (const OpId id : walkBackward(graph, roots, limits).ids())
        ops.erase(id);
    return ops;
}

void discardOps(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const std::vector<Role> roles = rolesOf(graph);
    const OpSet unneeded = neededOnlyBy(patch, resolveSelection(graph, input.all("OP")), roles);
    OpSet gone = walkForward(graph, unneeded.ids(), {});
    // A saver is whole or gone. Saving makes a new one.
    if (patch.model().meta && patch.function().empty()) {
        const tf::SaverDef& saver = patch.model().meta->saver_def();
        const OpId restore = graph.find(saver.restore_op_name());
        const OpId save = graph.find(splitPort(saver.save_tensor_name()).first);
        if (restore != noOp && save != noOp &&
            !intersection(gone, walkBackward(graph, {&save, 1}, {.control = true})).empty())
            gone = unionOf(std::move(gone), OpSet(std::array{restore, save}));
    }
    // What served only those goes too, but no variable that was not meant.
    const OpSet helpers =
        walkBackward(graph, gone.ids(), {.control = true, .admits = [&](OpId id) {
                                             return roles[id] == Role::Housekeeping && !isVariable(graph.op(id));
                                         }});
    std::vector<OpId> staying = graph.ops();
    std::erase_if(staying, [&](OpId id) { return helpers.contains(id); });
    const OpSet kept =
        walkBackward(graph, staying, {.control = true, .admits = [&](OpId id) { return !gone.contains(id); }});
    std::int64_t count = 0;
    for (const OpId id : helpers.ids()) {
        if (!kept.contains(id)) {
            patch.remove(id);
            ++count;
        }
    }
    patch.sumUp(count == 0 ? "all of that is still needed" : cat("removed ", counted(count, "op")));
}
} // namespace

StepKind discardStep()
{
    return {{"discard",
             "Removes these ops and what only they needed, as far as nothing else needs them.",
             "discard old_front_end/ encoder/layer_11/",
             {{"OP", Arity::OneOrMore, "An op, or a scope with its slash.", {}, Takes::Op}}},
            discardOps};
}
} // namespace graft
