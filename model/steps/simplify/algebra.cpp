#include "model/steps/simplify/algebra.h"

#include "model/pattern/forms.h"
#include "model/pattern/rule.h"
#include "model/steps/simplify/layout_chains.h"
#include "model/steps/simplify/no_effect.h"

namespace graft {
namespace {
const std::vector<Rule>& algebraRules()
{
    static const std::vector<Rule> rules = [] {
        std::vector<Rule> all;
        std::ranges::transform(bundledLines("patterns/algebra.txt"), std::back_inserter(all), readRule);
        return all;
    }();
    return rules;
}
} // namespace

Algebra::Algebra(WorkGraph& graph) : m_graph(graph), m_builder(graph)
{
    for (const Rule& rule : algebraRules())
        m_matchers.emplace_back(rule.pattern, static_cast<Subject&>(*this));
}

bool Algebra::mayMatch(OpId id) const
{
    // Only the last op keeps its waits, and to read a reference is an event of its own.
    return m_graph.isOpen(id) && (id == m_last || m_graph.waits(id).empty()) &&
           std::ranges::none_of(inputs(id), [&](Tensor input) { return isRef(m_graph.dtype(input)); });
}

bool Algebra::apply(OpId id)
{
    // `v + 0` is how TensorFlow 1 copies a variable.
    if (const std::optional<Tensor> input = unchangedInput(m_graph, id); input && !m_graph.mayBeOverwritten(*input)) {
        m_graph.becomeIdentity(id, *input);
        return true;
    }
    if (shortenChain(m_graph, id))
        return true;
    m_last = id;
    for (std::size_t rule = 0; rule < m_matchers.size(); ++rule)
        if (const auto match = m_matchers[rule].matchAt(id); match && replace(*match, *algebraRules()[rule].expression))
            return true;
    return false;
}

bool Algebra::replace(const Match& match, const Term& expression)
{
    const OpId id = match.result.op;
    const bool addsConstants = std::ranges::count(expression.inputs, Term::Kind::Literal, &Term::kind) > 0;
    // An IdentityN on the way would order the result after its other inputs.
    const auto isInTheWay = [&](OpId inner) { return inputs(inner).size() > 1 && op(inner).has(Trait::PassesInputs); };
    const auto stays = [&](OpId inner) { return inner != id && !m_graph.isPrivate(inner); };
    if (std::ranges::any_of(match.ops, isInTheWay) || (addsConstants && std::ranges::any_of(match.ops, stays)))
        return false;
    if (expression.kind == Term::Kind::Any && m_graph.mayBeOverwritten(match.bindings[expression.slot]))
        return false;
    m_graph.replace(id, m_builder.build(expression, {id, match.bindings}));
    return true;
}
} // namespace graft
