#include "ui/actions/pattern_actions.h"

#include "model/graph/names.h"
#include "model/pattern/subject.h"
#include "ui/actions/selection_words.h"
#include "ui/dialogs/pattern_dialog.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/document/data_flow.h"

namespace graft {
namespace {
void askInsertion(ActionContext& context, const char* title, Tensor tensor, const Words& consumers)
{
    askStep(context.workspace, &context.window, title, "insert",
            {{"TENSOR", tensorName(context.graph(), tensor)}, {"--only", joinWords(consumers)}});
}

void insertAfter(ActionContext& context)
{
    Words consumers;
    for (const Edge& edge : context.selection().edges)
        if (context.workspace.focus.outputShownBy(edge.consumer).empty())
            consumers.push_back(opName(context.graph(), edge.consumer));
    const std::vector<Tensor> results = resultsOfSelection(context.workspace.focus);
    if (results.empty())
        context.banner.post(Tone::Info, "The selection has no result.");
    else
        askInsertion(context, "Insert After", results.back(), consumers);
}

/// Before the first input of the selection that is data, and no weight.
void insertBefore(ActionContext& context)
{
    const Focus& focus = context.workspace.focus;
    const OpSet ops(context.selection().ops);
    GraphSubject subject(*focus.shown(), focus.function());
    for (const OpId id : ops.ids()) {
        for (const Tensor input : subject.inputs(id)) {
            if (!ops.contains(input.op) && !subject.isWeight(input)) {
                askInsertion(context, "Insert Before", input, selectedNames(context, context.selection().ops));
                return;
            }
        }
    }
    context.banner.post(Tone::Info, "No data flows into the selection. To prepare an input, use Insert After.");
}
} // namespace

void addPatternActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    const auto hasOps = [&context] { return !context.selection().ops.empty(); };
    const auto openDialog = [&context] { (new PatternDialog(context.workspace, &context.window))->show(); };
    actions.add({"edit.like", "Find All &Like This…", "L",
                 "Write a pattern for the selection, and find or replace its like", openDialog, hasOps});
    actions.add(
        {"edit.replace", "Find and Replace…", "Ctrl+H", "Find every match of a pattern, and replace it", openDialog});
    actions.add({"op.dropout", "Remove Dropout", "", "Remove every dropout of the model",
                 [&] { workspace.document.apply(Gesture::of({"rewrite", "dropout(x)", "x"})); }});
    actions.add({"op.type", "Change T&ype…", "", "Make it an op of another type",
                 [&] {
                     askStep(workspace, &context.window, "Change Type", "set-type",
                             {{"OP", opName(context.graph(), context.selection().singleOp())}});
                 },
                 [&] { return selectedOp(context) != nullptr; }});
    actions.add({"op.before", "Insert Before…", "", "Make the selection read an expression of its input",
                 [&] { insertBefore(context); }, hasOps});
    actions.add({"op.after", "Insert After…", "Shift+I",
                 "Make what follows read an expression of the selection's result", [&] { insertAfter(context); },
                 [&] { return !context.selection().isEmpty(); }});
}
} // namespace graft
