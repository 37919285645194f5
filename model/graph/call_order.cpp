#include "model/graph/call_order.h"

#include "model/graph/calls.h"

namespace graft {
namespace {
std::vector<std::string> functionsCalledIn(const Model& model, const Graph& graph)
{
    std::vector<std::string> names;
    if (!model.library.functions().empty())
        for (const OpId id : graph.nodes())
            for (Callee& callee : calleesOf(model, graph.op(id)))
                names.push_back(std::move(callee.function));
    return names;
}
} // namespace

std::vector<const Function*> calleesFirst(const Model& model, const Graph& graph)
{
    struct Visit {
        const Function* function;
        std::vector<std::string> unvisited;
    };

    std::vector<const Function*> order;
    std::set<const Function*> seen;
    for (std::vector<Visit> path{{nullptr, functionsCalledIn(model, graph)}}; !path.empty();) {
        if (path.back().unvisited.empty()) {
            if (path.back().function)
                order.push_back(path.back().function);
            path.pop_back();
            continue;
        }
        const Function* callee = model.library.find(path.back().unvisited.back());
        path.back().unvisited.pop_back();
        if (seen.insert(callee).second)
            path.push_back({callee, functionsCalledIn(model, callee->body)});
    }
    return order;
}

} // namespace graft
