#include "ui/document/data_flow.h"

#include "model/graph/argument_origins.h"
#include "model/graph/names.h"
#include "model/walk/walk.h"

#include <unordered_set>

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
    const std::vector<Tensor> tensors = focus.selection().tensors(graph);
    const OpSet fed = opsFedByInputs(*focus.shown(), focus.function());
    std::vector<Tensor> computed;
    std::ranges::copy_if(tensors, std::back_inserter(computed), [&](Tensor tensor) { return fed.contains(tensor.op); });
    return computed.empty() ? tensors : computed;
}

Words widestScopesOf(const Graph& graph, std::span<const OpId> ops, std::span<const OpId> others)
{
    std::unordered_set<std::string_view> taken;
    for (const OpId id : others)
        for (std::string_view scope = graph.op(id).kind == OpKind::Node ? scopePrefix(graph.op(id).name) : "";
             !scope.empty() && taken.insert(scope).second;)
            scope = scopePrefix(scope.substr(0, scope.size() - 1));
    Words names;
    std::unordered_set<std::string> listed;
    for (const OpId id : ops) {
        const std::string_view name = graph.op(id).name;
        std::size_t slash = name.find('/');
        while (slash != name.npos && taken.contains(name.substr(0, slash + 1)))
            slash = name.find('/', slash + 1);
        const std::string widest = slash == name.npos ? opName(graph, id) : std::string(name.substr(0, slash + 1));
        if (listed.insert(widest).second)
            names.push_back(widest);
    }
    return names;
}
} // namespace graft
