#include "model/shapes/callers.h"

#include <algorithm>

namespace graft {
namespace {
std::vector<const Function*> functionsRunAt(const Model& model, const Op& op)
{
    std::vector<const Function*> functions;
    for (const Callee& callee : calleesOf(model, op))
        functions.push_back(model.library.find(callee.function));
    return functions;
}

} // namespace

std::vector<Fact> argumentsFromCallers(const Function& function, CallInference& calls)
{
    const Model& model = calls.model();
    const std::set<std::string> leading = functionsLeadingTo(model, {function.name()});
    std::vector<std::pair<const Graph*, std::shared_ptr<const Shapes>>> pending;
    std::set<const Function*> started{&function};
    const auto startFrom = [&](const Function* root) {
        if (!started.insert(root).second)
            return;
        const Graph& graph = root ? root->body : model.top;
        pending.emplace_back(&graph,
                             inferGraph(graph, {root ? declaredArguments(*root) : std::vector<Fact>()}, calls).shapes);
    };
    for (const std::string& name : leading)
        if (callersOf(model, name).empty())
            startFrom(model.library.find(name));

    std::optional<std::vector<Fact>> agreed;
    std::set<const Shapes*> seen;
    while (!pending.empty()) {
        const auto [graph, shapes] = pending.back();
        pending.pop_back();
        for (const OpId id : graph->nodes()) {
            const std::span<const CalledBody> bodies = shapes->callsOf(id);
            for (const Function* callee : functionsRunAt(model, graph->op(id))) {
                const auto body =
                    std::ranges::find(bodies, callee, [](const CalledBody& each) { return each.function.get(); });
                if (callee == &function) {
                    if (body == bodies.end())
                        return {};
                    agreed = agreed.value_or(*body->arguments);
                    std::ranges::transform(*agreed, *body->arguments, agreed->begin(), eitherFact);
                } else if (leading.contains(callee->name()) && body == bodies.end()) {
                    startFrom(callee);
                } else if (leading.contains(callee->name()) && seen.insert(body->shapes.get()).second) {
                    pending.emplace_back(&callee->body, body->shapes);
                }
            }
        }
    }
    return agreed.value_or(std::vector<Fact>());
}
} // namespace graft
