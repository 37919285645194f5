#include "ui/actions/simplify_actions.h"

#include "model/base/text.h"
#include "model/steps/simplify/simplifier.h"
#include "model/steps/step_table.h"
#include "ui/actions/action_context.h"
#include "ui/dialogs/optimise_dialog.h"

namespace graft {
namespace {
Gesture removingUnneeded(const Model& model)
{
    Words step{"simplify", "--only", "dead"};
    for (const std::string& output : outputsToKeep(model))
        step.insert(step.end(), {"--to", output});
    return Gesture::of(std::move(step));
}

struct Needs {
    /// The model without what is unneeded.
    Model left;
    /// In the whole model.
    std::int64_t unneededCount = 0;
    Words outputs;
};

Needs needsOf(const Model& model, const Progress& progress)
{
    const Model left = withOutcomes(model, runSteps(allSteps(), model, removingUnneeded(model).steps, {}, progress));
    return {left, reachedOpCount(model) - reachedOpCount(left), outputsToKeep(model)};
}

void showUnneeded(ActionContext& context)
{
    const Focus& focus = context.workspace.focus;
    const auto work = [model = focus.snapshot()](const Progress& progress) { return needsOf(*model, progress); };
    const auto show = [&context, model = focus.snapshot(), function = focus.function()](const Needs& needs) {
        Workspace& workspace = context.workspace;
        if (workspace.focus.snapshot() != model || workspace.focus.function() != function)
            return;
        const std::string outputs = needs.outputs.empty() ? "" : cat(" The outputs are ", listSome(needs.outputs), '.');
        if (needs.unneededCount == 0) {
            context.banner.post(Tone::Info, toQt("The outputs need every op." + outputs));
            return;
        }
        std::vector<OpId> needed = workspace.focus.graph().ops();
        std::erase_if(needed, [&](OpId id) {
            const auto [home, op] = workspace.focus.fileOp(id);
            const bool isGone =
                (!home.empty() && !needs.left.library.find(home)) || !needs.left.graph(home).contains(op);
            return isGone && workspace.focus.graph().op(id).kind != OpKind::Result;
        });
        workspace.walk.spotlight("The outputs need these.", std::move(needed));
        context.banner.post(
            Tone::Info,
            toQt(cat("No output needs ", withCommas(needs.unneededCount), " of the ops. They are faded.", outputs)),
            {{"Remove Them", [&workspace] { workspace.document.apply(removingUnneeded(workspace.focus.model())); }},
             {"Close", [&workspace] { workspace.walk.spotlight({}, {}); }}});
    };
    context.spareJob().run("Finding unneeded ops", work, show);
}
} // namespace

void addSimplifyActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    actions.add({"model.optimise", "Opti&mise for Inference…", "Ctrl+Shift+I",
                 "Freeze and simplify, for the same outputs from fewer ops",
                 [&] { askOptimisation(workspace, &context.window); }});
    actions.add({"model.unneeded", "Show &Unneeded Ops", "", "Fade the ops that no output needs",
                 [&] { showUnneeded(context); }});
    actions.add({"model.prune", "&Remove Unneeded Ops", "", "Remove the ops that no output needs",
                 [&] { workspace.document.apply(removingUnneeded(workspace.focus.model())); }});
}
} // namespace graft
