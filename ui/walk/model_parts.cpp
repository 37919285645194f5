#include "ui/walk/model_parts.h"

#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "model/walk/query.h"
#include "ui/document/data_flow.h"

namespace graft {
namespace {
/// The tensors that depend on the model's inputs, and that these ops read from other ops.
std::set<Tensor> dataEntering(const Graph& graph, const OpSet& ops, const OpSet& fed)
{
    std::set<Tensor> entering;
    for (const OpId id : ops.ids())
        for (const Tensor input : graph.op(id).dataInputs())
            if (fed.contains(input.op) && !ops.contains(input.op))
                entering.insert(input);
    return entering;
}

/// A signature's tensor keeps its key only if it is named by that, or as the top level has it.
std::string nameOfOutput(const Focus& focus, const End& output)
{
    const Model& model = focus.model();
    const std::optional<Tensor> own = focus.function().empty() ? tensorWithKey(model, output.key) : std::nullopt;
    return own ? tensorName(model.top, *own) : tensorName(focus.graph(), output.tensor);
}
} // namespace

Extraction partUpToSelection(const Focus& focus)
{
    Extraction part;
    for (const Tensor tensor : resultsOfSelection(focus))
        part.targets.push_back(tensorName(focus.graph(), tensor));
    return part;
}

Extraction partFromSelection(const Focus& focus)
{
    const Graph& graph = focus.graph();
    const Selection& selection = focus.selection();
    const OpSet fed = opsFedByInputs(*focus.shown(), focus.function());
    std::set<Tensor> stops = dataEntering(graph, OpSet(selection.ops), fed);
    if (stops.empty())
        std::ranges::copy(selection.tensors(graph), std::inserter(stops, stops.end()));
    WalkQuery onwards;
    for (const Tensor stop : stops)
        onwards.from.push_back({stop.op, stop.port});
    const OpSet kept = stops.empty() ? OpSet() : runWalk(graph, onwards);
    // One of the selection's inputs may follow from another, and is then computed.
    std::erase_if(stops, [&](Tensor stop) { return kept.contains(stop.op); });
    stops.merge(dataEntering(graph, kept, fed));

    Extraction part;
    for (const End& output : endsOf(*focus.shown(), focus.function()).outputs)
        if (kept.contains(output.tensor.op))
            part.targets.push_back(nameOfOutput(focus, output));
    for (const Tensor stop : stops)
        part.stops.push_back(tensorName(graph, stop));
    return part;
}
} // namespace graft
