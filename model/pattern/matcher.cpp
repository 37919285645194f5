#include "model/pattern/matcher.h"

#include "model/base/error.h"
#include "model/pattern/guards.h"

#include <cmath>
#include <ranges>

// A depth-first search over goals, with backtracking. There are two ways to match a commutative op, and one for each
// spelling of a form. Before it goes down any, the search asks whether the outline fits: that ignores which names are
// the same, so its answers can be remembered. Only a clash of names can then make it try many ways, and a budget ends
// that.

namespace graft {
namespace {
bool isNear(const Array& value, std::int64_t index, const Array& literal, std::int64_t place)
{
    constexpr double tolerance = 1e-4;
    if (value.kind() == ElementKind::String || literal.kind() == ElementKind::String)
        return value.kind() == literal.kind() && value.string(index) == literal.string(place);
    const auto have = value.at<Complex>(index);
    const auto want = literal.at<Complex>(place);
    const bool isInexact = value.kind() == ElementKind::Real || value.kind() == ElementKind::Complex;
    if ((isInexact && std::isfinite(std::abs(want)) && std::abs(have - want) <= tolerance * std::abs(want)) ||
        have == want || (std::isnan(have.real()) && std::isnan(want.real())))
        return true;
    // A coarse dtype may hold nothing nearer.
    return value.kind() == ElementKind::Real && scalarArray(value.dtype(), want.real()).at<Complex>(0) == have &&
           want.imag() == 0 && have != 0.0;
}

bool hasTypeOf(const Term& term, const Op& op)
{
    return std::ranges::find(term.types, op.type) != term.types.end();
}
} // namespace

std::optional<Match> Matcher::matchAt(OpId id)
{
    constexpr int stepsForEachOp = 300;
    const Term& root = m_pattern.root;
    if (root.kind == Term::Kind::Op && !hasTypeOf(root, m_subject.op(id)))
        return std::nullopt;
    m_stepsLeft += stepsForEachOp;
    m_stepsAtStart = m_stepsLeft;
    m_outlines.clear();
    if (!m_subject.mayMatch(id) || !hasOutline(root, {id, root.port}, true))
        return std::nullopt;
    m_trail.clear();
    m_ops = {id};
    m_slots.assign(m_pattern.names.size(), {});
    m_goals = {{.term = &root, .tensor = {id, root.port}, .isLast = true}};
    if (m_pattern.guard) {
        const int last = push({.tensor = {}, .guarded = &m_pattern});
        m_goals[0].next = last;
    }
    if (!search())
        return std::nullopt;
    Match match{{id, root.port}, m_ops, {m_slots.begin(), m_slots.begin() + std::ssize(m_pattern.names)}};
    std::ranges::sort(match.ops);
    match.ops.erase(std::ranges::unique(match.ops).begin(), match.ops.end());
    return match;
}

void Matcher::spend()
{
    if (--m_stepsLeft < 0)
        throw Refusal("the pattern could match in too many ways to try them all (spell out more of it, or less)");
}

bool Matcher::search()
{
    static const Term anyTensor;
    std::vector<Attempt> untried;
    for (Attempt attempt; attempt.goal >= 0;) {
        spend();
        const Goal goal = m_goals[attempt.goal];
        const Term& term = goal.guarded ? anyTensor : *goal.term;
        const std::size_t ways = term.form                                                ? term.form->spellings.size()
                                 : term.kind == Term::Kind::Op && term.inputs.size() == 2 ? 2
                                                                                          : 1;
        if (std::cmp_less(attempt.way + 1, ways))
            untried.push_back(
                {attempt.goal, attempt.way + 1, m_goals.size(), m_slots.size(), m_trail.size(), m_ops.size()});
        if (const std::optional<int> next = pursue(goal, attempt.way)) {
            attempt = {*next};
            continue;
        }
        if (untried.empty())
            return false;
        attempt = untried.back();
        untried.pop_back();
        for (; m_trail.size() > attempt.trail; m_trail.pop_back())
            m_slots[m_trail.back().first] = m_trail.back().second;
        m_goals.resize(attempt.goals);
        m_slots.resize(attempt.slots);
        m_ops.resize(attempt.ops);
    }
    return true;
}

std::optional<int> Matcher::pursue(Goal goal, int way)
{
    if (goal.guarded)
        return guardHolds(goal) ? std::optional(goal.next) : std::nullopt;
    const Term& term = *goal.term;
    if (goal.source >= 0)
        goal.tensor = m_slots[goal.source];
    if (!hasOutline(term, goal.tensor, goal.isLast) || (term.slot >= 0 && !bind(goal.frame + term.slot, goal.tensor)))
        return std::nullopt;
    switch (term.kind) {
    case Term::Kind::Op: return pursueOp(goal, way);
    case Term::Kind::Form: return pursueForm(goal, way);
    case Term::Kind::Constant:
    case Term::Kind::Weight: return push({term.inputs.data(), goal.tensor, goal.frame, goal.next, -1, goal.isLast});
    default: return goal.next;
    }
}

std::optional<int> Matcher::pursueOp(const Goal& goal, int way)
{
    const std::vector<Tensor> chain = chainFrom(goal.tensor, goal.term->types);
    const std::span<const Tensor> inputs = m_subject.inputs(chain.back().op);
    if (way == 1 && (!isCommutative(m_subject.op(chain.back().op)) || inputs[0] == inputs[1]))
        return std::nullopt;
    std::ranges::transform(chain, std::back_inserter(m_ops), &Tensor::op);
    int next = goal.next;
    for (int slot = static_cast<int>(inputs.size()) - 1; slot >= 0; --slot) {
        const Term& input = goal.term->inputs[slot];
        const Tensor tensor = inputs[way == 1 ? 1 - slot : slot];
        if (!hasOutline(input, tensor, false))
            return std::nullopt;
        next = push({&input, tensor, goal.frame, next});
    }
    return next;
}

std::optional<int> Matcher::pursueForm(const Goal& goal, int way)
{
    const Pattern& spelling = goal.term->form->spellings[way];
    const int frame = static_cast<int>(m_slots.size());
    m_slots.resize(m_slots.size() + spelling.names.size());
    int next = goal.next;
    for (int slot = goal.term->form->parameterCount - 1; slot >= 0; --slot)
        next = push({&goal.term->inputs[slot], {}, goal.frame, next, frame + slot});
    if (spelling.guard)
        next = push({.tensor = {}, .frame = frame, .next = next, .guarded = &spelling});
    return push({&spelling.root, goal.tensor, frame, next, -1, goal.isLast});
}

bool Matcher::guardHolds(const Goal& goal)
{
    std::vector<Tensor> tensors;
    tensors.reserve(goal.guarded->guarded.size());
    for (const int slot : goal.guarded->guarded)
        tensors.push_back(m_slots[goal.frame + slot]);
    return goal.guarded->guard->holds(m_subject, tensors);
}

int Matcher::push(Goal goal)
{
    m_goals.push_back(goal);
    return static_cast<int>(m_goals.size()) - 1;
}

bool Matcher::bind(int slot, Tensor tensor)
{
    const Tensor known = m_slots[slot];
    if (known.op != noOp && known != tensor) {
        // The name stands for the place where the two chains of Identity ops meet.
        std::vector<Tensor> first = chainFrom(known);
        std::vector<Tensor> second = chainFrom(tensor);
        if (first.back() != second.back())
            return false;
        for (; !first.empty() && !second.empty() && first.back() == second.back(); first.pop_back(), second.pop_back())
            tensor = first.back();
        for (const std::vector<Tensor>* passed : {&first, &second})
            std::ranges::transform(*passed, std::back_inserter(m_ops), &Tensor::op);
    }
    m_trail.emplace_back(slot, std::exchange(m_slots[slot], tensor));
    return true;
}

std::vector<Tensor> Matcher::chainFrom(Tensor tensor, const std::vector<std::string>& types) const
{
    // A damaged graph may have a cycle of them.
    constexpr std::size_t longest = 1000;
    std::vector<Tensor> chain{tensor};
    while (chain.size() < longest) {
        const auto [id, port] = chain.back();
        const Op& op = m_subject.op(id);
        if (!op.has(Trait::PassesInputs) || !m_subject.mayMatch(id) || port >= std::ssize(m_subject.inputs(id)) ||
            std::ranges::find(types, op.type) != types.end())
            break;
        chain.push_back(m_subject.inputs(id)[port]);
    }
    return chain;
}

bool Matcher::hasOutline(const Term& term, Tensor tensor, bool isLast)
{
    const auto hasSpelling = [&](const Pattern& spelling) { return hasOutline(spelling.root, tensor, isLast); };
    switch (term.kind) {
    case Term::Kind::Any: return true;
    case Term::Kind::Literal: return hasValue(term, tensor);
    case Term::Kind::Constant: return m_subject.constant(tensor) != nullptr;
    case Term::Kind::Weight: return m_subject.isWeight(tensor);
    case Term::Kind::Form: return std::ranges::any_of(term.form->spellings, hasSpelling);
    case Term::Kind::File:
    case Term::Kind::Named: return false;
    case Term::Kind::Op: break;
    }
    if (const Op& op = m_subject.op(tensor.op); !hasTypeOf(term, op)) {
        if (isLast || !op.has(Trait::PassesInputs))
            return false;
        tensor = chainFrom(tensor, term.types).back();
        if (!hasTypeOf(term, m_subject.op(tensor.op)))
            return false;
    }
    if (tensor.port != term.port || !m_subject.mayMatch(tensor.op))
        return false;
    // Most tries fail within a few steps, and remembering would cost more than they do.
    constexpr int fewSteps = 100;
    if (m_stepsAtStart - m_stepsLeft < fewSteps)
        return hasOutlineOfOp(term, tensor);
    const auto [known, isNew] = m_outlines.try_emplace({&term, tensor});
    if (isNew)
        known->second = hasOutlineOfOp(term, tensor);
    return known->second;
}

bool Matcher::hasOutlineOfOp(const Term& term, Tensor tensor)
{
    spend();
    const Op& op = m_subject.op(tensor.op);
    const std::span<const Tensor> inputs = m_subject.inputs(tensor.op);
    const auto hasAttr = [&](const Attrs::Entry& attr) { return sameAttr(op.attr(attr.first), *attr.second); };
    if (inputs.size() != term.inputs.size() || !std::ranges::all_of(term.attrs, hasAttr))
        return false;
    const auto fits = [&](const Term& input, Tensor source) { return hasOutline(input, source, false); };
    return std::ranges::equal(term.inputs, inputs, fits) ||
           (inputs.size() == 2 && isCommutative(op) &&
            std::ranges::equal(term.inputs, std::views::reverse(inputs), fits));
}

bool Matcher::hasValue(const Term& literal, Tensor tensor)
{
    const Array* value = m_subject.constant(tensor);
    if (!value)
        return false;
    const auto [known, isNew] = m_literals.try_emplace(&literal);
    if (isNew)
        known->second =
            Array::of(std::make_shared<const tf::TensorProto>(exactValueOf(literal)), mostEvaluatedElements);
    const std::optional<Array>& wanted = known->second;
    if (!wanted || (wanted->rank() == 0 ? value->size() == 0 : value->dims() != wanted->dims()))
        return false;
    for (std::int64_t index = 0; index < value->size(); ++index)
        if (!isNear(*value, index, *wanted, wanted->rank() == 0 ? 0 : index))
            return false;
    return true;
}
} // namespace graft
