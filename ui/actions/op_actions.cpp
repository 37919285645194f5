#include "ui/actions/op_actions.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "ui/actions/popups.h"
#include "ui/actions/selection_words.h"
#include "ui/dialogs/add_op_dialog.h"
#include "ui/dialogs/replace_dialog.h"
#include "ui/dialogs/signature_dialogs.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/values/value_dialog.h"

#include <QWidget>

namespace graft {
namespace {
std::string selectedName(const ActionContext& context)
{
    return selectedOp(context) ? opName(context.graph(), context.selection().singleOp()) : "";
}

void removeControlEdges(ActionContext& context)
{
    std::vector<Words> steps;
    for (const Edge& edge : context.selection().edges)
        if (edge.source.isControl())
            steps.push_back(
                {"remove-control", opName(context.graph(), edge.consumer), opName(context.graph(), edge.source.op)});
    context.workspace.focus.applySteps(steps);
}

void insertOp(ActionContext& context)
{
    Words consumers;
    for (const Edge& edge : context.selection().edges)
        consumers.push_back(opName(context.graph(), edge.consumer));
    (new AddOpDialog(context.workspace, &context.window, selectedTensor(context), consumers))->show();
}

void addTensorActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    const auto hasTensor = [&context] { return !selectedTensor(context).empty(); };
    actions.add({"op.replace", "&Replace…", "R", "Make what reads a tensor read another, in place or as a copy",
                 [&] { (new ReplaceDialog(context.workspace, &context.window))->show(); }});
    actions.add({"op.cut", "&Cut Here", "C",
                 "Put a Placeholder in place of the tensor; for an op, of each output that is read",
                 [&] {
                     std::vector<Words> steps;
                     for (const Tensor tensor : context.selection().tensors(context.graph()))
                         steps.push_back({"cut", tensorName(context.graph(), tensor)});
                     context.workspace.focus.applySteps(steps);
                 },
                 hasTensor});
    actions.add({"op.pin", "&Pin to Value…", "P",
                 "Make the tensor a constant, and remove the branches that this rules out",
                 [&] {
                     askStep(context.workspace, &context.window, "Pin to Value", "pin",
                             {{"TENSOR", selectedTensor(context)}, {"--fold", ""}});
                 },
                 hasTensor});
    actions.add({"op.output", "Name &Output…", "", "Give the tensor a name to fetch it by",
                 [&] {
                     askStep(context.workspace, &context.window, "Name Output", "name-output",
                             {{"TENSOR", selectedTensor(context)}});
                 },
                 hasTensor});
    actions.add({"op.addOutput", "Add as O&utput…", "Shift+O", "Make the selection's result an output of the model",
                 [&] { askOutput(context.workspace, &context.window); },
                 [&] { return !context.selection().isEmpty(); }});
    actions.add({"op.insert", "&Insert Op…", "I", "Put a new op on the edge", [&] { insertOp(context); }, hasTensor});
    actions.add({"op.swap", "S&wap Tensors…", "", "Exchange the consumers of two tensors", [&] {
                     askStep(context.workspace, &context.window, "Swap Tensors", "swap",
                             {{"A", selectedTensor(context)}});
                 }});
    actions.add(
        {"op.uncontrol", "Re&move Control Edge", "", "Remove the selected control edge",
         [&] { removeControlEdges(context); },
         [&] { return !context.selection().edges.empty() && context.selection().edges[0].source.isControl(); }});
}
} // namespace

void addOpActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    QWidget* window = &context.window;
    const auto hasOps = [&context] { return !context.selection().ops.empty(); };
    const auto opIs = [&context](std::function<bool(const Op&)> fits) {
        return [&context, fits = std::move(fits)] { return selectedOp(context) && fits(*selectedOp(context)); };
    };
    const auto open = [&context] {
        openOp(context, context.selection().singleOp(), context.window.geometry().center());
    };
    addTensorActions(context);
    actions.add({"op.add", "&Add Op…", "A", "Add an op, which reads the selection if there is one",
                 [&, window] { (new AddOpDialog(workspace, window, selectedTensor(context)))->show(); }});
    actions.add({"op.constant", "Add Co&nstant…", "", "Add a Const",
                 [&, window] { askStep(workspace, window, "Add Constant", "const"); }});
    actions.add(
        {"op.bypass", "&Bypass", "", "Remove the ops or the layers, and let their consumers read their input",
         [&] { workspace.focus.applyStep(bypassOfSelection(context)); },
         [&, hasOps] { return hasOps() && (!selectedOp(context) || !selectedOp(context)->dataInputs().empty()); }});
    actions.add({"op.rename", "R&ename…", "F2", "Rename the op or the scope, and every reference to it",
                 [&, window] {
                     const std::string name =
                         context.selection().isScope() ? context.selection().group : selectedName(context);
                     askStep(workspace, window, "Rename", "rename", {{"OLD", name}, {"NEW", name}});
                 },
                 [&] { return selectedOp(context) || context.selection().isScope(); }});
    actions.add({"op.shape", "Set &Shape…", "", "Change the Placeholder's shape",
                 [&, window] {
                     const Shape shape = storedShape(*selectedOp(context), 0, workspace.focus.model().producer());
                     askStep(workspace, window, "Set Shape", "set-shape",
                             {{"PLACEHOLDER", selectedName(context)}, {"SHAPE", shapeText(shape)}});
                 },
                 opIs(isPlaceholder)});
    actions.add({"op.device", "Set &Device…", "", "Place the ops on a device",
                 [&, window] {
                     askStep(workspace, window, "Set Device", "set-device",
                             {{"OP", joinWords(selectedNames(context, context.selection().ops))}});
                 },
                 hasOps});
    actions.add({"op.attr", "Set A&ttr…", "", "Set any attr of the op",
                 [&, window] { askStep(workspace, window, "Set Attr", "set-attr", {{"OP", selectedName(context)}}); },
                 [&] { return selectedOp(context) != nullptr; }});
    actions.add({"op.control", "Add Contro&l Edge…", "", "Make an op wait for another", [&, window] {
                     askStep(workspace, window, "Add Control Edge", "add-control", {{"OP", selectedName(context)}});
                 }});
    actions.add({"op.enter", "Enter &Function", "", "Show the body that the op runs", open,
                 opIs([&](const Op& op) { return !calleesOf(workspace.focus.model(), op).empty(); })});
    actions.add({"op.inline", "Inline Call", "", "Replace the call by its function's body",
                 [&] { workspace.focus.applyStep({"inline", selectedName(context)}); },
                 opIs([&](const Op& op) { return plainCallee(workspace.focus.model(), op) != nullptr; })});
    actions.add({"op.value", "Show &Value…", "V", "Show and edit the values, with their statistics and a heat map",
                 [&, window] {
                     if (!showValue(workspace, context.selection().singleOp(), window))
                         context.banner.post(
                             Tone::Info, context.graph().dtype({context.selection().singleOp(), 0}) == tf::DT_RESOURCE
                                             ? "This is a table or another resource, which is filled when the "
                                               "model loads. Graft cannot show what it holds."
                                             : "This has no fixed value: it depends on what is fed.");
                 },
                 [&] {
                     const OpId op = context.selection().singleOp();
                     return op != noOp && mayHaveValue(workspace, op);
                 }});
}
} // namespace graft
