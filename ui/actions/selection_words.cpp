#include "ui/actions/selection_words.h"

namespace graft {
std::vector<OpId> opsWithParameters(const Shell& shell)
{
    const Graph& graph = shell.graph();
    OpSet ops(shell.selection().ops);
    if (!shell.workspace.picture.isUpToDate())
        return ops.ids();
    const Folding& folding = shell.workspace.picture.scene()->hierarchy->folding();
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

Words selectedNames(const Shell& shell, std::span<const OpId> ops)
{
    const Graph& graph = shell.graph();
    const Selection& selection = shell.selection();
    Words names = selection.isScope() ? Words{selection.group} : Words();
    for (const OpId op : ops)
        if (graph.op(op).kind == OpKind::Node &&
            !(selection.isScope() && graph.op(op).name.starts_with(selection.group)))
            names.push_back(opName(graph, op));
    return names;
}

std::string selectedTensor(const Shell& shell)
{
    const Selection& selection = shell.selection();
    // This is asked whenever the selection changes, so a large one is not searched for its boundary.
    constexpr std::size_t mostOps = 3000;
    const auto tensors = selection.isEmpty() || selection.ops.size() > mostOps ? std::vector<Tensor>()
                                                                               : selection.tensors(shell.graph());
    const bool isClear = tensors.size() == 1 || (!tensors.empty() && selection.singleOp() != noOp);
    return isClear ? tensorName(shell.graph(), tensors[0]) : "";
}

const Op* selectedOp(const Shell& shell)
{
    const OpId op = shell.selection().singleOp();
    return op != noOp && shell.graph().op(op).kind == OpKind::Node ? &shell.graph().op(op) : nullptr;
}

Words stepOf(std::string name, Words arguments)
{
    arguments.insert(arguments.begin(), std::move(name));
    return arguments;
}
} // namespace graft
