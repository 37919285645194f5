#include "model/steps/simplify/controls.h"

#include <deque>
#include <unordered_set>

namespace graft {
namespace {
/// Whether the op runs only once all its inputs have, in the same round of any loop, and only if they are alive.
bool needsAllInputs(const WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    // TensorFlow inlines a function, after which a result waits only for the inputs that it reads.
    return (!op.has(Trait::RoutesControl) || isSwitch(op)) && functionsNamedBy(op).empty() &&
           !graph.protection().fed.contains(id);
}

/// The waits that lie before another of the op's inputs or waits, as far as a short search finds.
std::vector<OpId> impliedWaits(const WorkGraph& graph, OpId id)
{
    const std::set<OpId>& waits = graph.waits(id);
    std::size_t edgesLeft = 256 + 8 * waits.size();
    std::deque<OpId> pending(waits.begin(), waits.end());
    std::unordered_set<OpId> before;
    const auto reach = [&](OpId earlier) {
        if (before.insert(earlier).second && !waits.contains(earlier))
            pending.push_back(earlier);
    };
    for (const Tensor input : graph.inputs(id))
        reach(input.op);
    for (; !pending.empty(); pending.pop_front()) {
        const OpId at = pending.front();
        const std::size_t edges = graph.inputs(at).size() + graph.waits(at).size();
        if (!needsAllInputs(graph, at) || edges > edgesLeft)
            continue;
        edgesLeft -= edges;
        for (const Tensor input : graph.inputs(at))
            reach(input.op);
        for (const OpId other : graph.waits(at))
            reach(other);
    }
    std::vector<OpId> implied;
    std::ranges::copy_if(waits, std::back_inserter(implied), [&](OpId other) { return before.contains(other); });
    return implied;
}
} // namespace

bool isWorthHandingOn(std::size_t waits, std::size_t users, Direction sweep)
{
    constexpr std::size_t fewEdges = 64;
    return waits * users <= fewEdges || waits <= 1 || (users == 1 && sweep == Direction::Backward);
}

bool dropIdleWaits(WorkGraph& graph, OpId id)
{
    if (graph.waits(id).empty())
        return false;
    std::vector<OpId> idle;
    std::ranges::copy_if(graph.waits(id), std::back_inserter(idle), [&](OpId other) { return graph.isFree(other); });
    if (idle.empty() && !isMerge(graph.op(id)) && graph.op(id).type != "ControlTrigger")
        idle = impliedWaits(graph, id);
    for (const OpId other : idle)
        graph.removeWait(id, other);
    return !idle.empty();
}

bool dissolveAwaited(WorkGraph& graph, OpId id, Direction sweep)
{
    const Op& op = graph.op(id);
    if (graph.waiters(id).empty() || !isPure(op))
        return false;
    // Nothing happens in a constant, so it need not be waited for even if it is read.
    const bool staysAnyway = !graph.readers(id).empty() || graph.isNamed(id);
    const std::vector<Tensor> inputs = graph.inputs(id);
    const bool isPivot = isIdentity(op) && isSwitch(graph.op(inputs[0].op));
    const auto isFixed = [&](OpId waiter) { return graph.protection().fixed.contains(waiter); };
    if ((staysAnyway && !isConst(op)) || (isPivot && graph.waits(id).empty()) ||
        std::ranges::any_of(graph.waiters(id), isFixed) ||
        !isWorthHandingOn(graph.waits(id).size() + inputs.size(), graph.waiters(id).size(), sweep))
        return false;
    for (const OpId waiter : std::set(graph.waiters(id))) {
        graph.inheritWaits(waiter, id);
        for (const Tensor input : inputs)
            graph.dependOn(waiter, input);
        graph.removeWait(waiter, id);
    }
    return true;
}
} // namespace graft
