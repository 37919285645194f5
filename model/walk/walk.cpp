#include "model/walk/walk.h"

#include "model/base/sort_distinct.h"

#include <algorithm>

namespace graft {
namespace {
/// Calls `visit` with each edge's tensor and the op at its far end.
template <typename Visit>
void forEachNeighbour(const Graph& graph, OpId id, Direction direction, const Visit& visit)
{
    if (direction == Direction::Forward) {
        for (const Use& use : graph.uses(id))
            visit(Tensor{id, use.port}, use.op);
    } else {
        for (const Tensor input : graph.op(id).inputs)
            visit(input, input.op);
    }
}

OpSet walkFrom(const Graph& graph, std::span<const OpId> seeds, const WalkLimits& limits, Direction direction)
{
    OpSet reached;
    std::vector<OpId> pending;
    const auto enter = [&](OpId id) {
        if ((!limits.within || limits.within->contains(id)) && reached.insert(id))
            pending.push_back(id);
    };
    std::ranges::for_each(seeds, enter);
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        forEachNeighbour(graph, id, direction, [&](Tensor edge, OpId next) {
            const bool isOpen = (limits.control || !edge.isControl()) && !limits.stops.contains(edge);
            if (isOpen && !reached.contains(next) && (!limits.admits || limits.admits(next)))
                enter(next);
        });
    }
    if (limits.exclusive)
        for (const OpId seed : seeds)
            reached.erase(seed);
    return reached;
}
} // namespace

OpSet walkForward(const Graph& graph, std::span<const OpId> seeds, const WalkLimits& limits)
{
    return walkFrom(graph, seeds, limits, Direction::Forward);
}

OpSet walkBackward(const Graph& graph, std::span<const OpId> seeds, const WalkLimits& limits)
{
    return walkFrom(graph, seeds, limits, Direction::Backward);
}

OpSet intersection(const OpSet& a, const OpSet& b)
{
    OpSet both;
    for (const OpId id : a.ids())
        if (b.contains(id))
            both.insert(id);
    return both;
}

OpSet unionOf(OpSet a, const OpSet& b)
{
    for (const OpId id : b.ids())
        a.insert(id);
    return a;
}

std::vector<OpId> shortestPath(const Graph& graph, OpId source, std::span<const OpId> targets,
                               const std::set<Tensor>& stops)
{
    OpSet reached(targets);
    std::vector<OpId> queue(targets.begin(), targets.end());
    std::vector<OpId> towardTarget(graph.idLimit(), noOp);
    for (std::size_t next = 0; next < queue.size() && !reached.contains(source); ++next) {
        const OpId id = queue[next];
        for (const Tensor input : graph.op(id).inputs) {
            if (stops.contains(input) || !reached.insert(input.op))
                continue;
            towardTarget[input.op] = id;
            queue.push_back(input.op);
        }
    }
    std::vector<OpId> path;
    for (OpId id = source; reached.contains(id); id = towardTarget[id])
        path.push_back(id);
    return path;
}

Boundary boundaryOf(const Graph& graph, const OpSet& ops)
{
    Boundary boundary;
    for (const OpId id : ops.ids()) {
        for (const Tensor input : graph.op(id).inputs)
            if (!input.isControl() && !ops.contains(input.op))
                boundary.inputs.push_back(input);
        // A hub has few ports and very many uses, which are not worth sorting.
        int lastPort = controlPort;
        for (const Use& use : graph.uses(id))
            if (!use.isControl() && !ops.contains(use.op) && std::exchange(lastPort, use.port) != use.port)
                boundary.outputs.push_back({id, use.port});
        if (graph.uses(id).empty() && graph.portCount(id) > 0)
            boundary.outputs.push_back({id, 0});
    }
    sortDistinct(boundary.inputs);
    sortDistinct(boundary.outputs);
    return boundary;
}

OpSet growWithin(const Graph& graph, std::span<const OpId> seeds, const OpSet& boundary)
{
    OpSet grown(seeds);
    std::vector<OpId> pending(seeds.begin(), seeds.end());
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        if (boundary.contains(id))
            continue;
        for (const Direction direction : {Direction::Forward, Direction::Backward})
            forEachNeighbour(graph, id, direction, [&](Tensor edge, OpId next) {
                if (!edge.isControl() && grown.insert(next))
                    pending.push_back(next);
            });
    }
    return grown;
}
} // namespace graft
