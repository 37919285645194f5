#include "ui/actions/edit_actions.h"

#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "model/steps/wiring/clipboard.h"
#include "ui/actions/selection_words.h"
#include "ui/dialogs/command_bar.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/walk/walk_requests.h"

#include <QClipboard>
#include <QGuiApplication>

namespace graft {
namespace {
void copyOps(ActionContext& context)
{
    const Focus& focus = context.workspace.focus;
    const auto work = [model = focus.shown(), function = focus.function(), ops = opsWithParameters(context)](
                          const Progress&) { return toQt(clipboardText(*model, function, ops)); };
    context.spareJob().run("Copying", work, [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
}

/// Forced, because pasted ops may lack inputs that the user is about to connect.
void pasteOps(ActionContext& context)
{
    const std::string name = "clipboard.pbtxt";
    const auto text = std::make_shared<const std::string>(QGuiApplication::clipboard()->text().toStdString());
    if (text->empty()) {
        context.banner.post(Tone::Error, "The clipboard holds no text to paste as ops.");
        return;
    }
    Gesture gesture = Gesture::of({"paste", name}, {.function = context.workspace.focus.function(), .force = true});
    gesture.steps[0].files[name] = text;
    context.workspace.document.apply(std::move(gesture));
}

void deleteSelection(ActionContext& context)
{
    if (const OpId op = context.selection().singleOp(); !context.workspace.focus.outputShownBy(op).empty()) {
        context.workspace.focus.applyStep({"remove-output", context.graph().op(op).name});
        return;
    }
    const std::vector<OpId> ops = opsWithParameters(context);
    const Words names = selectedNames(context, ops);
    const OpSet doomed(ops);
    const Graph& graph = context.graph();
    const Focus& focus = context.workspace.focus;
    // An output's card is no op of the file.
    const auto staysAndReads = [&](const Use& use) {
        return !use.isControl() && !doomed.contains(use.op) &&
               !(focus.function().empty() && isOutputCard(graph, use.op));
    };
    // A layer's variables are left out, or the question would be about their savers and initialisers.
    const Words scopes = selectedScopes(context);
    const auto ask = [&context, asked = scopes.empty() ? names : scopes] {
        askStep(context.workspace, &context.window, "Delete", "delete", {{"OP", joinWords(asked)}});
    };
    if (std::ranges::none_of(ops, [&](OpId op) { return std::ranges::any_of(graph.uses(op), staysAndReads); })) {
        context.workspace.focus.applyStep(stepOf("delete", names));
        return;
    }
    if (scopes.empty()) {
        ask();
        return;
    }
    // Layers that keep the shape leave no gap to ask about.
    const Gesture bypass = Gesture::of(bypassOfSelection(context), {.function = focus.function()});
    context.spareJob().run(
        "Deleting",
        [bypass, model = focus.snapshot()](const Progress& progress) {
            return runSteps(allSteps(), *model, bypass.steps, bypass.options, progress).size();
        },
        [&context, bypass](std::size_t /*stepCount*/) { context.workspace.document.apply(bypass); },
        [ask](const Diagnostic& /*refusal*/) { ask(); });
}

void growSelection(ActionContext& context)
{
    askNames(context.workspace.focus, &context.window, "Grow Selection",
             "Selects everything that data edges connect to the selection, up to and including the boundary ops.",
             {{"Boundary ops", ""}},
             [&context, seeds = context.selection().ops, model = context.workspace.focus.shown(),
              function = context.workspace.focus.function()](const Words& texts) {
                 const Graph& graph = model->graph(function);
                 OpSet boundary;
                 for (const std::string& word : split(texts[0], ' '))
                     for (const OpOrTensor& end : word.empty() ? std::vector<OpOrTensor>() : endsMatching(graph, word))
                         boundary.insert(end.op);
                 context.workspace.focus.enter(function);
                 context.workspace.focus.select({growWithin(graph, seeds, boundary).ids()});
             });
}

void copyNames(const ActionContext& context)
{
    const Selection& selection = context.selection();
    const auto nameOfEdge = [&](const Edge& edge) { return tensorName(context.graph(), edge.source); };
    QGuiApplication::clipboard()->setText(toQt(selection.isScope() ? selection.group
                                               : selection.ops.empty()
                                                   ? join(selection.edges, "\n", nameOfEdge)
                                                   : join(opNames(context.graph(), selection.ops), "\n")));
}
} // namespace

void addEditActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    QUndoStack& history = context.workspace.document.history();
    Focus& focus = context.workspace.focus;
    const auto hasOps = [&context] { return !context.selection().ops.empty(); };
    actions.add({"edit.undo",
                 "&Undo",
                 "Ctrl+Z",
                 "Undo the last step",
                 [&] { history.undo(); },
                 [&] { return history.canUndo(); },
                 {},
                 "undo"});
    actions.add({"edit.redo",
                 "&Redo",
                 "Ctrl+Shift+Z; Ctrl+Y",
                 "Redo the step undone last",
                 [&] { history.redo(); },
                 [&] { return history.canRedo(); },
                 {},
                 "redo"});
    actions.add({"edit.copy", "&Copy", "Ctrl+C", "Copy the ops as a text GraphDef", [&] { copyOps(context); }, hasOps});
    actions.add({"edit.name", "Copy &Name", "Ctrl+Shift+C", "Copy the names of the selection",
                 [&] { copyNames(context); }, [&] { return !context.selection().isEmpty(); }});
    actions.add({"edit.paste", "&Paste", "Ctrl+V", "Add the ops of the text GraphDef on the clipboard",
                 [&] { pasteOps(context); }});
    actions.add({"edit.duplicate", "&Duplicate", "Ctrl+D", "Copy the ops under free names",
                 [&] { focus.applyStep(stepOf("duplicate", selectedNames(context, context.selection().ops))); },
                 hasOps});
    actions.add({"edit.delete", "De&lete", "Del", "Remove the ops", [&] { deleteSelection(context); }, hasOps});
    actions.add({"edit.all", "Select &All", "Ctrl+A", "Select every op of this graph",
                 [&] { focus.select({context.graph().nodes()}); }});
    actions.add({"edit.grow", "&Grow Selection…", "Ctrl+G", "Select all that is connected, inside boundary ops",
                 [&] { growSelection(context); }, hasOps});
    actions.addAlways({"edit.commands",
                       "Command &Bar…",
                       "Ctrl+K",
                       "Find any action, or type any step",
                       [&] { (new CommandBar(context.workspace, actions, &context.window))->show(); },
                       {},
                       {},
                       "command"});
}
} // namespace graft
