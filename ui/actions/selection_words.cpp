#include "ui/actions/selection_words.h"

#include "model/walk/walk.h"
#include "ui/document/data_flow.h"

namespace graft {
std::vector<OpId> opsWithParameters(const ActionContext& context)
{
    const Graph& graph = context.graph();
    OpSet ops(context.selection().ops);
    if (!context.workspace.picture.isUpToDate())
        return ops.ids();
    const Folding& folding = context.workspace.picture.scene()->hierarchy->folding();
    std::vector<OpId> folded = graph.nodes();
    std::erase_if(folded, [&](OpId op) { return ops.contains(op) || !ops.contains(folding.host[op]); });
    OpSet shared;
    for (const OpId op : folded)
        for (const Use& use : graph.uses(op))
            if (!use.isControl() && !ops.contains(use.op) && folding.parameter[use.op] != folding.parameter[op])
                shared.insert(folding.parameter[op]);
    for (const OpId op : folded)
        if (!shared.contains(folding.parameter[op]))
            ops.insert(op);
    return ops.ids();
}

Words selectedNames(const ActionContext& context, std::span<const OpId> ops)
{
    const Graph& graph = context.graph();
    const Selection& selection = context.selection();
    Words names = selection.isScope() ? Words{selection.group} : Words();
    for (const OpId op : ops)
        if (graph.op(op).kind == OpKind::Node &&
            !(selection.isScope() && graph.op(op).name.starts_with(selection.group)))
            names.push_back(opName(graph, op));
    return names;
}

Words selectedScopes(const ActionContext& context)
{
    const Selection& selection = context.selection();
    if (selection.isScope() || selection.singleOp() != noOp)
        return selection.isScope() ? Words{selection.group} : Words();
    const Focus& focus = context.workspace.focus;
    const Graph& graph = context.graph();
    const OpSet fed = opsFedByInputs(*focus.shown(), focus.function());
    const OpSet chosen = intersection(OpSet(selection.ops), fed);
    std::vector<OpId> others = fed.ids();
    std::erase_if(others, [&](OpId id) { return chosen.contains(id); });
    const Words names = widestScopesOf(graph, chosen.ids(), others);
    return std::ranges::all_of(names, [](const std::string& name) { return name.ends_with('/'); }) ? names : Words();
}

std::string selectedTensor(const ActionContext& context)
{
    const Selection& selection = context.selection();
    // This is asked whenever the selection changes, so a large one is not searched for its boundary.
    constexpr std::size_t mostOps = 3000;
    const auto tensors = selection.isEmpty() || selection.ops.size() > mostOps ? std::vector<Tensor>()
                                                                               : selection.tensors(context.graph());
    const bool isClear = tensors.size() == 1 || (!tensors.empty() && selection.singleOp() != noOp);
    return isClear ? tensorName(context.graph(), tensors[0]) : "";
}

const Op* selectedOp(const ActionContext& context)
{
    const OpId op = context.selection().singleOp();
    return op != noOp && context.graph().op(op).kind == OpKind::Node ? &context.graph().op(op) : nullptr;
}

Words bypassOfSelection(const ActionContext& context)
{
    Words step{"bypass"};
    for (const std::string& scope : selectedScopes(context))
        step.insert(step.end(), {"--block", scope});
    return step.size() > 1 ? step : stepOf("bypass", selectedNames(context, context.selection().ops));
}

Words stepOf(std::string name, Words arguments)
{
    arguments.insert(arguments.begin(), std::move(name));
    return arguments;
}
} // namespace graft
