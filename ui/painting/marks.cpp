#include "ui/painting/marks.h"

#include "layout/view/disjoint_sets.h"

namespace graft {
void Marks::highlight(std::shared_ptr<const OpSet> ops, bool withControl)
{
    m_highlight = std::move(ops);
    m_highlightsControl = withControl;
    if (!m_highlight)
        return;
    m_opsBefore = m_facesBefore = {0};
    // A folded argument or result is not among its scope's ops.
    const auto counts = [this](OpId op) {
        return m_scene->graph().op(op).kind == OpKind::Node || m_scene->hierarchy->folding().host[op] == op;
    };
    for (const OpId op : m_scene->hierarchy->opsOf(rootItem))
        m_opsBefore.push_back(m_opsBefore.back() + (m_highlight->contains(op) && counts(op) ? 1 : 0));
    // In the boxes' own order first. Looking each up in the index's order would jump about in memory.
    std::vector<bool> isLit(m_scene->boxes.size());
    for (BoxId box = 0; box < std::ssize(m_scene->boxes); ++box)
        isLit[box] = !isFaded(box);
    for (const SpatialIndex::Entry& entry : m_scene->faceIndex.entries())
        m_facesBefore.push_back(m_facesBefore.back() + (isLit[entry.id] ? 1 : 0));
    findBridges();
}

void Marks::findBridges()
{
    constexpr std::size_t mostBridges = 200;
    m_bridges.clear();
    DisjointSets pieces(std::ssize(m_scene->boxes));
    std::vector<bool> isReached(m_scene->boxes.size());
    for (const Curve& curve : m_scene->curves) {
        if (isHighlighted(curve)) {
            const Edge& edge = m_scene->edgesOf(curve)[0];
            pieces.join(m_scene->boxOf(edge.source.op), m_scene->boxOf(edge.consumer));
            isReached[curve.to] = true;
        }
    }
    const Hierarchy& hierarchy = *m_scene->hierarchy;
    for (BoxId to = 0; to < std::ssize(m_scene->boxes); ++to) {
        if (m_scene->boxes[to].open || m_scene->boxes[to].stubs.in.count == 0 || isFaded(to))
            continue;
        for (const OpId op : hierarchy.opsOf(m_scene->boxes[to].item)) {
            for (const Tensor input :
                 m_highlight->contains(op) ? std::span(hierarchy.graph().op(op).inputs) : std::span<const Tensor>()) {
                if (input.isControl() && !m_highlightsControl)
                    break;
                const BoxId from = m_scene->boxOf(input.op);
                if (from == noBox || from == to || !m_highlight->contains(input.op) || m_stops.contains(input) ||
                    hierarchy.folding().rows.contains(input.op) ||
                    (isReached[to] && pieces.leaderOf(from) == pieces.leaderOf(to)))
                    continue;
                if (m_bridges.size() == mostBridges)
                    return;
                m_bridges.emplace_back(from, to);
                pieces.join(from, to);
                isReached[to] = true;
            }
        }
    }
}

void Marks::countMatches(std::span<const OpId> ends)
{
    for (const OpId op : ends)
        ++m_matches[m_scene->boxOf(op)];
}

void Marks::markWalk(const WalkQuery& query)
{
    for (const OpOrTensor& seed : query.from)
        badge(seed.op, Badge::ForwardSeed);
    for (const OpOrTensor& seed : query.to)
        badge(seed.op, Badge::BackwardSeed);
    for (const Tensor stop : query.stops) {
        m_stops.insert(stop);
        badge(stop.op, Badge::Stop);
    }
}

void Marks::badge(OpId op, Badge badge)
{
    if (const BoxId box = m_scene->boxOf(op); box != noBox)
        badgeBox(box, badge);
}

void Marks::select(std::span<const OpId> ops, std::span<const Edge> edges)
{
    if (!edges.empty())
        m_selectedEdge = edges[0];
    for (const OpId op : ops) {
        badge(op, Badge::Selected);
        if (m_scene->boxOf(op) != noBox && m_scene->hierarchy->folding().parameter[op] != noOp)
            m_selectedParameters.insert(m_scene->hierarchy->folding().parameter[op]);
    }
    constexpr std::size_t mostOpsUnstubbed = 5000;
    if (!m_highlight && !ops.empty() && ops.size() <= mostOpsUnstubbed)
        findUnstubbed(ops);
}

void Marks::findUnstubbed(std::span<const OpId> ops)
{
    constexpr std::size_t mostCurves = 150;
    const Graph& graph = m_scene->graph();
    std::set<std::pair<BoxId, BoxId>> wanted;
    const auto add = [&](OpId producer, OpId consumer) {
        const BoxId from = m_scene->boxOf(producer);
        const BoxId to = m_scene->boxOf(consumer);
        if (from != to && from != noBox && to != noBox && wanted.size() < mostCurves)
            wanted.emplace(from, to);
    };
    for (const OpId op : ops) {
        const BoxId box = m_scene->boxOf(op);
        if (box == noBox)
            continue;
        const Stubs& stubs = m_scene->boxes[box].stubs;
        const bool isRow = m_scene->hierarchy->folding().rows.contains(op);
        for (const Tensor input : stubs.in.count > 0 ? std::span(graph.op(op).inputs) : std::span<const Tensor>())
            add(input.op, op);
        for (const Use& use :
             stubs.out.count > 0 || (isRow && ops.size() == 1) ? graph.uses(op) : std::span<const Use>())
            add(op, use.op);
    }
    for (const Curve& curve : wanted.empty() ? std::span<const Curve>() : m_scene->curves)
        if (has(curve.from, Badge::Selected) || has(curve.to, Badge::Selected))
            wanted.erase({curve.from, curve.to});
    m_unstubbed.assign(wanted.begin(), wanted.end());
}

int Marks::highlightedOps(BoxId box) const
{
    const std::span<const OpId> ops = m_scene->hierarchy->opsOf(m_scene->boxes[box].item);
    const std::ptrdiff_t first = ops.data() - m_scene->hierarchy->opsOf(rootItem).data();
    return m_highlight ? m_opsBefore[first + ops.size()] - m_opsBefore[first] : 0;
}

bool Marks::isFaded(const SpatialIndex::Cluster& cluster) const
{
    return m_highlight && m_facesBefore[cluster.first] == m_facesBefore[cluster.first + cluster.count];
}

BoxId Marks::firstBadged(const SpatialIndex::Cluster& cluster) const
{
    for (const SpatialIndex::Entry& entry : m_scene->faceIndex.entries().subspan(cluster.first, cluster.count))
        if (m_badges[entry.id] != 0)
            return entry.id;
    return noBox;
}

bool Marks::isHighlighted(const Curve& curve) const
{
    return m_highlight && (m_highlightsControl || !curve.control) &&
           std::ranges::any_of(m_scene->edgesOf(curve), [this](const Edge& edge) {
               return m_highlight->contains(edge.source.op) && m_highlight->contains(edge.consumer) &&
                      !m_stops.contains(edge.source);
           });
}

const Figures* Marks::figuresOf(Tensor tensor) const
{
    if (!figures)
        return nullptr;
    const auto found = figures->find(tensor);
    return found == figures->end() ? nullptr : &found->second;
}

bool Marks::isStopped(const Curve& curve) const
{
    return !m_stops.empty() && std::ranges::any_of(m_scene->edgesOf(curve),
                                                   [this](const Edge& edge) { return m_stops.contains(edge.source); });
}

bool Marks::isChosen(const Curve& curve) const
{
    return m_selectedEdge &&
           std::ranges::find(m_scene->edgesOf(curve), *m_selectedEdge) != m_scene->edgesOf(curve).end();
}

bool Marks::isSelected(const Curve& curve) const
{
    if (m_selectedEdge || m_highlight)
        return isChosen(curve);
    return has(curve.from, Badge::Selected) || has(curve.to, Badge::Selected);
}
} // namespace graft
