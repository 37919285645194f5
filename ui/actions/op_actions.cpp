#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/state/weights.h"
#include "ui/actions/selection_words.h"
#include "ui/dialogs/add_op_dialog.h"
#include "ui/dialogs/replace_dialog.h"
#include "ui/dialogs/step_dialog.h"

#include <QWidget>

namespace graft {
namespace {
std::string selectedName(const Shell& shell)
{
    return selectedOp(shell) ? opName(shell.graph(), shell.selection().singleOp()) : "";
}

void removeControlEdges(Shell& shell)
{
    std::vector<Words> steps;
    for (const Link& link : shell.selection().links)
        if (link.source.isControl())
            steps.push_back(
                {"remove-control", opName(shell.graph(), link.consumer), opName(shell.graph(), link.source.op)});
    shell.workspace.focus.apply(steps);
}

void insertOp(Shell& shell)
{
    Words consumers;
    for (const Link& link : shell.selection().links)
        consumers.push_back(opName(shell.graph(), link.consumer));
    (new AddOpDialog(shell.workspace, &shell.window, selectedTensor(shell), consumers))->show();
}

void addTensorActions(Shell& shell)
{
    ActionSet& actions = shell.actions;
    const auto hasTensor = [&shell] { return !selectedTensor(shell).empty(); };
    const auto askWithTensor = [&shell](const char* title, const char* step) {
        return [&shell, title, step] {
            askStep(shell.workspace, &shell.window, title, step, {{"TENSOR", selectedTensor(shell)}});
        };
    };
    actions.add({"op.replace", "&Replace…", "R", "Make what reads a tensor read another, in place or as a copy",
                 [&] { (new ReplaceDialog(shell.workspace, &shell.window))->show(); }});
    actions.add({"op.cut", "&Cut Here", "C",
                 "Put a Placeholder in place of the tensor; for an op, of each output that is read",
                 [&] {
                     std::vector<Words> steps;
                     for (const Tensor tensor : shell.selection().tensors(shell.graph()))
                         steps.push_back({"cut", tensorName(shell.graph(), tensor)});
                     shell.workspace.focus.apply(steps);
                 },
                 hasTensor});
    actions.add({"op.pin", "&Pin to Value…", "P",
                 "Make the tensor a constant, and remove the branches that this rules out",
                 askWithTensor("Pin to Value", "pin"), hasTensor});
    actions.add({"op.output", "Name &Output…", "", "Give the tensor a name to fetch it by",
                 askWithTensor("Name Output", "name-output"), hasTensor});
    actions.add({"op.insert", "&Insert Op…", "I", "Put a new op on the edge", [&] { insertOp(shell); }, hasTensor});
    actions.add({"op.swap", "S&wap Tensors…", "", "Exchange the consumers of two tensors", [&] {
                     askStep(shell.workspace, &shell.window, "Swap Tensors", "swap", {{"A", selectedTensor(shell)}});
                 }});
    actions.add({"op.uncontrol", "Re&move Control Edge", "", "Remove the selected control edge",
                 [&] { removeControlEdges(shell); },
                 [&] { return !shell.selection().links.empty() && shell.selection().links[0].source.isControl(); }});
}
} // namespace

void addOpActions(Shell& shell)
{
    ActionSet& actions = shell.actions;
    Workspace& workspace = shell.workspace;
    QWidget* window = &shell.window;
    const auto hasOps = [&shell] { return !shell.selection().ops.empty(); };
    const auto opIs = [&shell](std::function<bool(const Op&)> fits) {
        return [&shell, fits = std::move(fits)] { return selectedOp(shell) && fits(*selectedOp(shell)); };
    };
    const auto open = [&shell] { openOp(shell, shell.selection().singleOp(), shell.window.geometry().center()); };
    addTensorActions(shell);
    actions.add({"op.add", "&Add Op…", "A", "Add an op from the op table",
                 [&, window] { (new AddOpDialog(workspace, window))->show(); }});
    actions.add({"op.constant", "Add Co&nstant…", "", "Add a Const",
                 [&, window] { askStep(workspace, window, "Add Constant", "const"); }});
    actions.add({"op.bypass", "&Bypass", "", "Remove the ops, and let their consumers read their first input",
                 [&] { workspace.focus.apply({stepOf("bypass", selectedNames(shell, shell.selection().ops))}); },
                 [&, hasOps] { return hasOps() && (!selectedOp(shell) || !selectedOp(shell)->dataInputs().empty()); }});
    actions.add({"op.rename", "R&ename…", "F2", "Rename the op or the scope, and every reference to it",
                 [&, window] {
                     const std::string name =
                         shell.selection().isScope() ? shell.selection().group : selectedName(shell);
                     askStep(workspace, window, "Rename", "rename", {{"OLD", name}, {"NEW", name}});
                 },
                 [&] { return selectedOp(shell) || shell.selection().isScope(); }});
    actions.add({"op.shape", "Set &Shape…", "", "Change the Placeholder's shape",
                 [&, window] {
                     const Shape shape = storedShape(*selectedOp(shell), 0, workspace.focus.model().producer());
                     askStep(workspace, window, "Set Shape", "set-shape",
                             {{"PLACEHOLDER", selectedName(shell)}, {"SHAPE", shapeText(shape)}});
                 },
                 opIs(isPlaceholder)});
    actions.add({"op.device", "Set &Device…", "", "Place the ops on a device",
                 [&, window] {
                     askStep(workspace, window, "Set Device", "set-device",
                             {{"OP", joinWords(selectedNames(shell, shell.selection().ops))}});
                 },
                 hasOps});
    actions.add({"op.attr", "Set A&ttr…", "", "Set any attr of the op",
                 [&, window] { askStep(workspace, window, "Set Attr", "set-attr", {{"OP", selectedName(shell)}}); },
                 [&] { return selectedOp(shell) != nullptr; }});
    actions.add({"op.control", "Add Contro&l Edge…", "", "Make an op wait for another", [&, window] {
                     askStep(workspace, window, "Add Control Edge", "add-control", {{"OP", selectedName(shell)}});
                 }});
    actions.add({"op.enter", "Enter &Function", "", "Show the body that the op runs", open,
                 opIs([&](const Op& op) { return !calleesOf(workspace.focus.model(), op).empty(); })});
    actions.add({"op.inline", "Inline Call", "", "Replace the call by its function's body",
                 [&] { workspace.focus.apply({{"inline", selectedName(shell)}}); },
                 opIs([&](const Op& op) { return plainCallee(workspace.focus.model(), op) != nullptr; })});
    actions.add({"op.value", "Show &Value…", "V", "Show the values, their statistics and a heat map", open, [&] {
                     const OpId op = shell.selection().singleOp();
                     return op != noOp && (holdsValue(shell.graph().op(op)) || standsForVariable(shell.graph().op(op)));
                 }});
}
} // namespace graft
