#include "model/walk/query.h"

#include "model/base/name_filter.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
WalkLimits limitsOf(const Graph& graph, const WalkQuery& query)
{
    WalkLimits limits{{query.stops.begin(), query.stops.end()}, query.control, query.exclusive};
    if (!query.within.empty()) {
        const NameFilter pattern(query.within);
        limits.within.emplace();
        for (const OpId id : graph.ops())
            if (pattern.matches(graph.op(id).name))
                limits.within->insert(id);
    }
    if (!query.skippedTypes.empty())
        limits.admits = [&graph, &query](OpId id) {
            return std::ranges::count(query.skippedTypes, graph.op(id).type) == 0;
        };
    return limits;
}
} // namespace

OpSet runWalk(const Graph& graph, const WalkQuery& query)
{
    std::vector<OpId> from;
    for (const OpOrTensor& seed : query.from) {
        if (!seed.port)
            from.push_back(seed.op);
        else
            for (const Use& use : graph.uses(seed.tensor()))
                from.push_back(use.op);
    }
    std::vector<OpId> to(query.to.size());
    std::ranges::transform(query.to, to.begin(), &OpOrTensor::op);

    const WalkLimits limits = limitsOf(graph, query);
    OpSet forward = walkForward(graph, from, limits);
    const OpSet backward = walkBackward(graph, to, limits);
    return query.unite || query.from.empty() || query.to.empty() ? unionOf(std::move(forward), backward)
                                                                 : intersection(forward, backward);
}

std::vector<Parameter> walkParameters()
{
    return {
        {"--from", Arity::Any, "A forward seed. A tensor stands for its consumers.", "X"},
        {"--to", Arity::Any, "A backward seed. A tensor stands for its producer.", "X"},
        {"--union", Arity::Flag, "Unite the two walks instead of intersecting them."},
        {"--stop", Arity::Any, "No walk crosses this tensor.", "TENSOR"},
        {"--control", Arity::Flag, "Follow control edges too."},
        {"--exclusive", Arity::Flag, "Leave the seeds out of their own walk."},
        {"--within", Arity::Any, "Visit only ops whose name matches.", "REGEX"},
        {"--skip-type", Arity::Any, "Never enter an op of this type.", "TYPE"},
    };
}

WalkQuery parseWalk(const Graph& graph, const Arguments& arguments)
{
    WalkQuery query{.stops = resolveTensors(graph, arguments.all("--stop")),
                    .unite = arguments.has("--union"),
                    .control = arguments.has("--control"),
                    .exclusive = arguments.has("--exclusive"),
                    .within = arguments.all("--within"),
                    .skippedTypes = arguments.all("--skip-type")};
    for (const std::string& name : arguments.all("--from"))
        query.from.push_back(resolveName(graph, name));
    for (const std::string& name : arguments.all("--to"))
        query.to.push_back(resolveName(graph, name));
    return query;
}

Words walkWords(const Graph& graph, const WalkQuery& query)
{
    Words words;
    for (const OpOrTensor& seed : query.from)
        words.insert(words.end(), {"--from", nameOf(graph, seed)});
    for (const OpOrTensor& seed : query.to)
        words.insert(words.end(), {"--to", nameOf(graph, seed)});
    for (const Tensor stop : query.stops)
        words.insert(words.end(), {"--stop", tensorName(graph, stop)});
    for (const std::string& expression : query.within)
        words.insert(words.end(), {"--within", expression});
    for (const std::string& type : query.skippedTypes)
        words.insert(words.end(), {"--skip-type", type});
    if (query.unite)
        words.emplace_back("--union");
    if (query.control)
        words.emplace_back("--control");
    if (query.exclusive)
        words.emplace_back("--exclusive");
    return words;
}
} // namespace graft
