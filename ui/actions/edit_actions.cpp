#include "model/base/text.h"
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
void copyOps(Shell& shell)
{
    const Focus& focus = shell.workspace.focus;
    const auto work = [model = focus.snapshot(), function = focus.function(), ops = opsWithParameters(shell)](
                          const Progress&) { return toQt(clipboardText(*model, function, ops)); };
    shell.errand().run("Copying", work, [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
}

/// Forced, because pasted ops may lack inputs that the user is about to connect.
void pasteOps(Shell& shell)
{
    const std::string name = "clipboard.pbtxt";
    const auto text = std::make_shared<const std::string>(QGuiApplication::clipboard()->text().toStdString());
    if (text->empty())
        shell.banner.post(Tone::Error, "The clipboard holds no text to paste as ops.");
    else
        shell.workspace.document.apply(
            {{{{"paste", name}, {}, {{name, text}}}}, {.function = shell.workspace.focus.function(), .force = true}});
}

void deleteSelection(Shell& shell)
{
    const std::vector<OpId> ops = opsWithParameters(shell);
    const Words names = selectedNames(shell, ops);
    const OpSet doomed(ops);
    const bool isRead = std::ranges::any_of(ops, [&](OpId op) {
        return std::ranges::any_of(shell.graph().uses(op),
                                   [&](const Use& use) { return !use.isControl() && !doomed.contains(use.op); });
    });
    if (isRead)
        askStep(shell.workspace, &shell.window, "Delete", "delete", {{"OP", joinWords(names)}});
    else
        shell.workspace.focus.apply({stepOf("delete", names)});
}

void growSelection(Shell& shell)
{
    askNames(shell.workspace.focus, &shell.window, "Grow Selection",
             "Selects everything that data edges connect to the selection, up to and including the boundary ops.",
             {{"Boundary ops", ""}},
             [&shell, seeds = shell.selection().ops, model = shell.workspace.focus.snapshot(),
              function = shell.workspace.focus.function()](const Words& texts) {
                 const Graph& graph = model->graph(function);
                 OpSet boundary;
                 for (const std::string& word : split(texts[0], ' '))
                     for (const OpOrTensor& end : word.empty() ? std::vector<OpOrTensor>() : endsMatching(graph, word))
                         boundary.insert(end.op);
                 shell.workspace.focus.enter(function);
                 shell.workspace.focus.select({growWithin(graph, seeds, boundary).ids()});
             });
}

void copyNames(const Shell& shell)
{
    const Selection& selection = shell.selection();
    const auto nameOfLink = [&](const Link& link) { return tensorName(shell.graph(), link.source); };
    QGuiApplication::clipboard()->setText(toQt(selection.isScope() ? selection.group
                                               : selection.ops.empty()
                                                   ? join(selection.links, "\n", nameOfLink)
                                                   : join(opNames(shell.graph(), selection.ops), "\n")));
}
} // namespace

void addEditActions(Shell& shell)
{
    ActionSet& actions = shell.actions;
    QUndoStack& history = shell.workspace.document.history();
    Focus& focus = shell.workspace.focus;
    const auto hasOps = [&shell] { return !shell.selection().ops.empty(); };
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
    actions.add({"edit.copy", "&Copy", "Ctrl+C", "Copy the ops as a text GraphDef", [&] { copyOps(shell); }, hasOps});
    actions.add({"edit.name", "Copy &Name", "Ctrl+Shift+C", "Copy the names of the selection",
                 [&] { copyNames(shell); }, [&] { return !shell.selection().isEmpty(); }});
    actions.add({"edit.paste", "&Paste", "Ctrl+V", "Add the ops of the text GraphDef on the clipboard",
                 [&] { pasteOps(shell); }});
    actions.add({"edit.duplicate", "&Duplicate", "Ctrl+D", "Copy the ops under free names",
                 [&] { focus.apply({stepOf("duplicate", selectedNames(shell, shell.selection().ops))}); }, hasOps});
    actions.add({"edit.delete", "De&lete", "Del", "Remove the ops", [&] { deleteSelection(shell); }, hasOps});
    actions.add({"edit.all", "Select &All", "Ctrl+A", "Select every op of this graph",
                 [&] { focus.select({shell.graph().nodes()}); }});
    actions.add({"edit.grow", "&Grow Selection…", "Ctrl+G", "Select all that is connected, inside boundary ops",
                 [&] { growSelection(shell); }, hasOps});
    actions.addAlways({"edit.commands",
                       "Command &Bar…",
                       "Ctrl+K",
                       "Find any action, or type any step",
                       [&] { (new CommandBar(shell.workspace, actions, &shell.window))->show(); },
                       {},
                       {},
                       "command"});
}
} // namespace graft
