#include "ui/actions/popups.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "ui/actions/action_context.h"
#include "ui/dialogs/add_op_dialog.h"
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
    const auto fill = [&](std::string_view commonest, std::string_view others) {
        context.actions.fill(*menu, commonest, true);
        if (!others.empty())
            context.actions.fill(*menu->addMenu("&More"), others, true);
    };
    if (selection.isEmpty())
        fill("view.fit view.expandAll view.collapseAll | op.add op.constant edit.paste | walk.clear", {});
    else if (selection.ops.empty())
        fill("run.value | walk.stop walk.from walk.to | op.replace op.cut op.pin op.insert op.addOutput op.uncontrol |",
             "op.keepUpTo op.keepFrom | op.after op.output | edit.name");
    else
        fill("op.enter op.value run.value view.fold | walk.from walk.to walk.stop | op.replace op.cut op.addOutput "
             "edit.delete |",
             "op.keepUpTo op.keepFrom | op.pin op.bypass op.before op.after | op.rename op.type op.shape | edit.like "
             "edit.name edit.copy");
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

void offerReaders(ActionContext& context, Tensor source)
{
    if (context.graph().contains(source.op))
        (new AddOpDialog(context.workspace, &context.window, tensorName(context.graph(), source)))->show();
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
