#include "ui/actions/popups.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "ui/actions/action_context.h"
#include "ui/document/descriptions.h"
#include "ui/values/value_dialog.h"

#include <QMenu>

namespace graft {
namespace {
QMenu* transientMenu(ActionContext& context)
{
    auto* menu = new QMenu(&context.window);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return menu;
}
} // namespace

void showContextMenu(ActionContext& context, QPoint globalPosition)
{
    const Selection& selection = context.selection();
    QMenu* menu = transientMenu(context);
    context.actions.refresh();
    context.actions.fill(
        *menu,
        selection.isEmpty() ? "view.fit view.expandAll view.collapseAll | op.add op.constant edit.paste | walk.clear"
        : selection.ops.empty()
            ? "run.value | walk.stop walk.from walk.to | op.addOutput op.keepUpTo op.keepFrom "
              "| op.replace op.cut op.pin op.after op.insert op.output op.uncontrol | edit.name"
            : "op.enter op.value run.value view.fold view.expandBelow view.collapseBelow | walk.from walk.to walk.stop "
              "walk.depends | op.addOutput op.keepUpTo op.keepFrom "
              "| op.replace op.cut op.pin op.bypass op.inline op.before op.after op.insert | op.rename op.type "
              "op.output op.shape op.device "
              "| edit.like edit.name edit.copy edit.duplicate edit.delete",
        true);
    menu->popup(globalPosition);
}

void connectEdge(ActionContext& context, Tensor source, OpId target, QPoint globalPosition)
{
    constexpr int mostInputsListed = 40;
    const Graph& graph = context.graph();
    if (!graph.contains(source.op) || !graph.contains(target))
        return;
    const Op& op = graph.op(target);
    const std::string name = opName(graph, target);
    const auto setInput = [&](int slot) { return Words{"set-input", name, cat(slot), tensorName(graph, source)}; };
    const std::vector<Tensor> inputs = op.dataInputs();
    Focus& focus = context.workspace.focus;
    if (inputs.size() == 1) {
        const std::string output = focus.outputShownBy(target);
        focus.applyStep(output.empty() ? setInput(0) : Words{"move-output", output, tensorName(graph, source)});
        return;
    }
    QMenu* menu = transientMenu(context);
    for (int slot = 0; slot < std::min<int>(mostInputsListed, inputs.size()); ++slot) {
        const std::string reason = misfit(graph, target, slot, source);
        const std::string text = cat(
            inputName(op, slot), reason.empty() ? ", in place of " + tensorName(graph, inputs[slot]) : ' ' + reason);
        menu->addAction(plainCaption(text), [&focus, step = setInput(slot)] { focus.applyStep(step); })
            ->setEnabled(reason.empty());
    }
    menu->addSeparator();
    menu->addAction("As a control edge",
                    [&focus, step = Words{"add-control", name, opName(graph, source.op)}] { focus.applyStep(step); });
    menu->popup(globalPosition);
}

void openOp(ActionContext& context, OpId op, QPoint globalPosition)
{
    Focus& focus = context.workspace.focus;
    if (!focus.graph().contains(op))
        return;
    const std::vector<Callee> callees = calleesOf(focus.model(), focus.graph().op(op));
    if (callees.size() == 1) {
        focus.enter(callees[0].function);
    } else if (!callees.empty()) {
        QMenu* menu = transientMenu(context);
        for (const Callee& callee : callees)
            menu->addAction(plainCaption(cat(callee.label, ": ", plainFunctionName(callee.function))),
                            [&focus, callee] { focus.enter(callee.function); });
        menu->popup(globalPosition);
    } else {
        showValue(context.workspace, op, &context.window);
    }
}
} // namespace graft
