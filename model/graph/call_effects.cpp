#include "model/graph/call_effects.h"

#include "model/graph/calls.h"

namespace graft {
bool CallEffects::hasEffect(const Op& op)
{
    const std::vector<Callee> callees = calleesOf(m_model, op);
    if (callees.empty())
        return op.effect() >= Effect::Checks;
    if (!m_functions)
        findFunctionsWithEffects();
    return std::ranges::any_of(callees, [&](const Callee& callee) { return m_functions->contains(callee.function); });
}

void CallEffects::findFunctionsWithEffects()
{
    m_functions.emplace();
    std::vector<std::string> pending;
    for (const FunctionPtr& function : m_model.library.functions())
        if (std::ranges::any_of(function->body.nodes(), [&](OpId id) { return hasEffect(function->body.op(id)); }))
            pending.push_back(function->name());
    m_functions = functionsLeadingTo(m_model, std::move(pending));
}
} // namespace graft
