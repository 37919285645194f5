#include "model/run/pairing.h"

#include "model/walk/walk.h"

namespace graft {
namespace {
/// The ops by the names that they have in their own graphs. noOp for a name that several have.
std::unordered_map<std::string_view, OpId> opsByOwnName(const FlatModel& flat)
{
    std::unordered_map<std::string_view, OpId> ops;
    for (const OpId id : flat.graph().nodes())
        if (const std::string_view name = flat.sourceName(id); !name.empty() && !ops.emplace(name, id).second)
            ops[name] = noOp;
    return ops;
}

bool hasSameKey(const NamedTensor& a, const NamedTensor& b)
{
    return a.isKeyed && b.isKeyed && a.name == b.name;
}

/// Takes from both lists each pair that `matches`, and hands it to `take`.
template <typename End, typename Matches, typename Take>
void takePairs(std::vector<End>& first, std::vector<End>& second, const Matches& matches, const Take& take)
{
    std::erase_if(second, [&](const End& b) {
        const auto a = std::ranges::find_if(first, [&](const End& each) { return matches(each, b); });
        if (a == first.end())
            return false;
        take(*a, b);
        first.erase(a);
        return true;
    });
}

template <typename End, typename Take>
void takePairsByKeyOrName(const Graph& a, std::vector<End>& first, const Graph& b, std::vector<End>& second,
                          const Take& take)
{
    takePairs(first, second, hasSameKey, take);
    takePairs(
        first, second,
        [&](const End& x, const End& y) { return !x.isKeyed && y.isKeyed && keyForEnd(a, x.tensor) == y.name; }, take);
    takePairs(
        first, second,
        [&](const End& x, const End& y) {
            return x.tensor.port == y.tensor.port && a.op(x.tensor.op).name == b.op(y.tensor.op).name;
        },
        take);
}
} // namespace

Pairing::Pairing(const Program& first, const Program& second, const std::vector<Input>& secondInputs)
    : m_first(first)
    , m_second(second)
{
    pairOps();
    pairInputs(secondInputs);
    pairOutputs();
}

/// An op's name in the flat graph says through which calls it is reached. An edit may have moved it out of them, and
/// then its own name will do, if no other op has that.
void Pairing::pairOps()
{
    const auto inFirst = opsByOwnName(m_first.flat());
    const auto inSecond = opsByOwnName(m_second.flat());
    m_ops.assign(m_second.graph().idLimit(), noOp);
    for (const OpId id : m_second.graph().nodes()) {
        const std::string_view own = m_second.flat().sourceName(id);
        if (own.empty())
            continue;
        m_ops[id] = m_first.graph().find(m_second.graph().op(id).name);
        if (m_ops[id] == noOp && inSecond.at(own) == id && inFirst.contains(own))
            m_ops[id] = inFirst.at(own);
    }
}

std::optional<Tensor> Pairing::partnerOf(Tensor inSecond) const
{
    if (const auto input = m_inputs.find(inSecond); input != m_inputs.end())
        return input->second;
    const Tensor tensor{m_ops[inSecond.op], inSecond.port};
    if (tensor.op == noOp || tensor.port >= m_first.graph().portCount(tensor.op) || !m_first.canFetch(tensor))
        return std::nullopt;
    return tensor;
}

std::optional<Tensor> Pairing::readInItsPlace(Tensor input) const
{
    for (const Use& use : m_second.graph().uses(input)) {
        if (m_ops[use.op] == noOp || m_first.graph().op(m_ops[use.op]).type != m_second.graph().op(use.op).type)
            continue;
        const std::vector<Tensor> read = m_first.graph().op(m_ops[use.op]).dataInputs();
        if (read.size() == m_second.graph().op(use.op).dataInputs().size() && m_first.canFetch(read[use.slot]))
            return read[use.slot];
    }
    return std::nullopt;
}

bool Pairing::isCutAway(OpId end, OpId from, OpId to) const
{
    return from != to && std::ranges::find(m_ops, end) == m_ops.end() &&
           walkForward(m_first.graph(), {&from, 1}, {}).contains(to);
}

void Pairing::pairInputs(const std::vector<Input>& secondInputs)
{
    std::vector<Input> first = m_first.inputs();
    std::vector<Input> second = secondInputs;
    const auto take = [&](const Input& a, const Input& b) { m_inputs[b.tensor] = a.tensor; };
    takePairs(
        first, second,
        [&](const Input& a, const Input& b) {
            const std::optional<Tensor> inside = readInItsPlace(b.tensor);
            return hasSameKey(a, b) && inside && isCutAway(a.tensor.op, a.tensor.op, inside->op);
        },
        [&](const Input&, const Input& b) { m_inputs[b.tensor] = *readInItsPlace(b.tensor); });
    takePairsByKeyOrName(m_first.graph(), first, m_second.graph(), second, take);
    std::erase_if(second, [&](const Input& input) {
        std::optional<Tensor> inside = readInItsPlace(input.tensor);
        if (!inside)
            inside = partnerOf(input.tensor);
        if (!inside)
            return false;
        m_inputs[input.tensor] = *inside;
        std::erase_if(first, [&](const Input& each) { return each.tensor == *inside; });
        return true;
    });
    for (std::vector<Input>* inputs : {&first, &second})
        std::erase_if(*inputs, [](const Input& input) { return input.hasDefault; });
    if (first.size() == 1 && second.size() == 1)
        take(first[0], second[0]);
}

void Pairing::pairOutputs()
{
    std::vector<NamedTensor> first = m_first.outputs();
    std::vector<NamedTensor> second = m_second.outputs();
    const auto take = [&](const NamedTensor& a, const NamedTensor& b) {
        m_outputs.push_back({a.name, a.tensor, b.tensor});
    };
    takePairs(
        first, second,
        [&](const NamedTensor& a, const NamedTensor& b) {
            const std::optional<Tensor> inside = partnerOf(b.tensor);
            return hasSameKey(a, b) && inside && isCutAway(a.tensor.op, inside->op, a.tensor.op);
        },
        [&](const NamedTensor&, const NamedTensor& b) {
            m_outputs.push_back({b.name, *partnerOf(b.tensor), b.tensor, true});
        });
    takePairsByKeyOrName(m_first.graph(), first, m_second.graph(), second, take);
    std::erase_if(second, [&](const NamedTensor& output) {
        const std::optional<Tensor> inside = partnerOf(output.tensor);
        if (!inside)
            return false;
        m_outputs.push_back({output.name, *inside, output.tensor});
        std::erase_if(first, [&](const NamedTensor& each) { return each.tensor == *inside; });
        return true;
    });
    if (first.size() == 1 && second.size() == 1)
        takePairs(first, second, [](const NamedTensor&, const NamedTensor&) { return true; }, take);
    for (const NamedTensor& output : first) {
        const auto partner = std::ranges::find(m_ops, output.tensor.op);
        const Tensor inside{static_cast<OpId>(partner - m_ops.begin()), output.tensor.port};
        // What the second has kept but no longer gives may need inputs that it no longer takes.
        const bool isOnTheWay = partner != m_ops.end() && !m_second.graph().uses(inside).empty();
        if (isOnTheWay && m_second.canFetch(inside))
            m_outputs.push_back({output.name, output.tensor, inside});
        else
            m_loneOutputs[0].push_back(output.name);
    }
    for (const NamedTensor& output : second)
        m_loneOutputs[1].push_back(output.name);
}
} // namespace graft
