#include "model/shapes/callers.h"

#include <algorithm>

namespace graft {
namespace {
/// Null stands for the top level.
using CallerMap = std::unordered_map<const Function*, std::set<const Function*>>;

std::vector<const Function*> functionsNamedBy(const Model& model, const Op& op)
{
    std::vector<const Function*> functions;
    for (const Callee& callee : calleesOf(model, op))
        functions.push_back(model.library.find(callee.function));
    return functions;
}

/// The function and all that lead to it, each with its direct callers.
CallerMap callersLeadingTo(const Model& model, const Function& function)
{
    CallerMap all;
    const auto scan = [&](const Graph& graph, const Function* caller) {
        for (const OpId id : graph.nodes())
            for (const Function* callee : functionsNamedBy(model, graph.op(id)))
                all[callee].insert(caller);
    };
    scan(model.top, nullptr);
    for (const FunctionPtr& each : model.library.functions())
        scan(each->body, each.get());
    CallerMap leading;
    for (std::vector pending{&function}; !pending.empty();) {
        const Function* next = pending.back();
        pending.pop_back();
        if (leading.emplace(next, all[next]).second)
            pending.insert(pending.end(), all[next].begin(), all[next].end());
    }
    return leading;
}
} // namespace

std::vector<Fact> argumentsFromCallers(const Function& function, CallInference& calls)
{
    const Model& model = calls.model();
    const CallerMap leading = callersLeadingTo(model, function);
    std::vector<std::pair<const Graph*, std::shared_ptr<const Shapes>>> pending;
    std::set<const Function*> started{&function};
    const auto startFrom = [&](const Function* root) {
        if (!started.insert(root).second)
            return;
        const Graph& graph = root ? root->body : model.top;
        pending.emplace_back(&graph,
                             inferGraph(graph, {root ? declaredArguments(*root) : std::vector<Fact>()}, calls).shapes);
    };
    for (const auto& [each, callers] : leading)
        if (callers.empty())
            startFrom(each);

    std::optional<std::vector<Fact>> agreed;
    std::set<const Shapes*> seen;
    while (!pending.empty()) {
        const auto [graph, shapes] = pending.back();
        pending.pop_back();
        for (const OpId id : graph->nodes()) {
            const std::span<const CalledBody> bodies = shapes->callsOf(id);
            for (const Function* callee : functionsNamedBy(model, graph->op(id))) {
                const auto body =
                    std::ranges::find(bodies, callee, [](const CalledBody& each) { return each.function.get(); });
                if (callee == &function) {
                    if (body == bodies.end())
                        return {};
                    agreed = agreed.value_or(*body->arguments);
                    std::ranges::transform(*agreed, *body->arguments, agreed->begin(), eitherFact);
                } else if (leading.contains(callee) && body == bodies.end()) {
                    startFrom(callee);
                } else if (leading.contains(callee) && seen.insert(body->shapes.get()).second) {
                    pending.emplace_back(&callee->body, body->shapes);
                }
            }
        }
    }
    return agreed.value_or(std::vector<Fact>());
}
} // namespace graft
