#include "ui/document/data_flow.h"

#include "model/graph/argument_origins.h"
#include "model/walk/walk.h"

namespace graft {
OpSet opsFedByInputs(const Model& model, const std::string& function)
{
    const Graph& graph = model.graph(function);
    const std::map<OpId, OpId> weights = capturedWeights(model, function);
    std::vector<OpId> inputs = graph.ops();
    std::erase_if(inputs, [&](OpId id) {
        const Op& op = graph.op(id);
        return !bringsData(op) || standsForVariable(op) || weights.contains(id);
    });
    return walkForward(graph, inputs, {});
}

std::vector<Tensor> resultsOfSelection(const Focus& focus)
{
    const Graph& graph = focus.graph();
    if (const OpId op = focus.selection().singleOp(); op != noOp && isDataResult(graph.op(op)))
        return graph.op(op).dataInputs();
    const std::vector<Tensor> tensors = focus.selection().tensors(graph);
    const OpSet fed = opsFedByInputs(*focus.shown(), focus.function());
    std::vector<Tensor> computed;
    std::ranges::copy_if(tensors, std::back_inserter(computed), [&](Tensor tensor) { return fed.contains(tensor.op); });
    return computed.empty() ? tensors : computed;
}
} // namespace graft
