#include "ui/walk/walk_requests.h"

#include "model/base/error.h"
#include "model/base/name_filter.h"
#include "model/base/text.h"
#include "ui/document/data_flow.h"
#include "ui/document/descriptions.h"

namespace graft {
namespace {
/// The command line walks in one graph of the file: that of the first seed.
std::string functionOfWalk(const Workspace& workspace)
{
    const WalkQuery& query = workspace.walk.query();
    return query.hasSeeds() ? workspace.focus.fileOp((query.from.empty() ? query.to : query.from)[0].op).function
                            : workspace.focus.function();
}
} // namespace

std::vector<OpOrTensor> endsMatching(const Graph& graph, const std::string& text)
{
    if (graph.find(splitPort(text).first) != noOp)
        return {resolveName(graph, text)};
    const NameFilter pattern({text});
    const bool wantsTensors = text.find(':') != std::string::npos && text.find("(?:") == std::string::npos;
    std::vector<OpOrTensor> ends;
    for (const OpId op : graph.ops()) {
        if (!wantsTensors && !isOutputCard(graph, op) && pattern.matches(graph.op(op).name))
            ends.push_back({op});
        for (int port = 0; wantsTensors && port < graph.portCount(op); ++port)
            if (pattern.matches(tensorName(graph, {op, port})))
                ends.push_back({op, port});
    }
    return ends.empty() ? std::vector{resolveName(graph, text)} : ends;
}

std::vector<Tensor> tensorsOf(const Graph& graph, std::span<const OpOrTensor> ends)
{
    std::vector<Tensor> tensors;
    for (const OpOrTensor& end : ends)
        for (int port = end.port.value_or(0); port < (end.port ? *end.port + 1 : graph.portCount(end.op)); ++port)
            tensors.push_back({end.op, port});
    return tensors;
}

Extraction extractionOf(const Workspace& workspace)
{
    const Focus& focus = workspace.focus;
    const Graph& graph = focus.graph();
    const WalkQuery& query = workspace.walk.query();
    const WalkResult& result = workspace.walk.result();
    Extraction part;
    for (const OpOrTensor& target : query.to)
        part.targets.push_back(nameOf(graph, target));
    if (query.to.empty() || query.unite)
        for (const Tensor output : result.boundary.outputs)
            part.targets.push_back(tensorName(graph, output));
    const OpSet fed = opsFedByInputs(*focus.shown(), focus.function());
    std::set<Tensor> stops(query.stops.begin(), query.stops.end());
    for (const OpOrTensor& seed : query.unite ? std::vector<OpOrTensor>() : query.from)
        for (const Tensor input : seed.port ? std::vector{seed.tensor()} : graph.op(seed.op).dataInputs())
            if (seed.port ||
                (fed.contains(input.op) && !isPlaceholder(graph.op(input.op)) && !result.ops->contains(input.op)))
                stops.insert(input);
    for (const Tensor stop : stops)
        part.stops.push_back(tensorName(graph, stop));
    return part;
}

std::string walkCommandLine(const Workspace& workspace)
{
    Words words{"graft", "walk", workspace.document.path()};
    if (const std::string function = functionOfWalk(workspace); !function.empty())
        words.insert(words.end(), {"--function", function});
    std::ranges::move(walkWords(workspace.focus.graph(), workspace.walk.query()), std::back_inserter(words));
    return joinWords(words);
}

QString walkSummary(const Workspace& workspace)
{
    const WalkResult& result = workspace.walk.result();
    if (!result.error.isEmpty())
        return result.error;
    if (!workspace.walk.spotlightTitle().isEmpty())
        return workspace.walk.spotlightTitle();
    if (!result.ops)
        return "Select an op, and press F to see what depends on it, or B to see what it needs. S stops at an edge.";
    const std::string cost = costSummary(totalCost(*workspace.analysis.costs(), result.listed));
    return toQt(cat(counted(std::ssize(result.listed), "op"), cost.empty() ? "" : ", ", cost,
                    result.otherGraphs > 0 ? cat(". It goes on in ", counted(result.otherGraphs, "other graph")) : "",
                    '.'));
}
} // namespace graft
