#include "layout/view/level_builder.h"

#include "model/base/sort_distinct.h"
#include "model/graph/op.h"

#include <algorithm>
#include <cassert>

// A level sees only its own boxes, and a port on its border for each source whose curves cross it. Each curve that
// passes through is reduced to a pair of these nodes, and curves with the same pair, start and entry share a leg. Legs
// that would spoil the picture are cut: side work among the main path, masses of control edges, and those of a hub that
// lie off the main path. After ranking, which may cut more, a curve whose leg is still drawn goes on into the open
// scopes at its ends, unless they have too many ports and are sealed.

namespace graft {
namespace {
/// An open scope with more sources than this on one side ends their curves at its border.
constexpr std::size_t mostBorderPorts = mostDummiesInRow;
/// The same for a scope of side work. A card with more outputs than this bundles them.
constexpr std::size_t mostCardPorts = 16;
/// A hub with more neighbours than this cannot have even its main edges drawn.
constexpr int mostMainNeighbours = 64;

/// The nodes between which a curve runs in one level.
struct CurveEnds {
    int from = 0;
    bool loops = false;
    SourceKey start = 0;
    int to = 0;
    SourceKey entry = 0;
    int curve = 0;

    [[nodiscard]] auto net() const { return std::tie(from, loops, start); }

    [[nodiscard]] auto leg() const { return std::tie(from, loops, start, to, entry); }

    auto operator<=>(const CurveEnds&) const = default;
};

class LevelBuilder {
public:
    LevelBuilder(const Hierarchy& hierarchy, Plan& plan, int index)
        : m_hierarchy(hierarchy)
        , m_plan(plan)
        , m_index(index)
        , m_level(plan.levels[index])
        , m_graph(m_level.graph)
    {
        m_graph.boxCount = std::ssize(m_level.children);
    }

    void build(std::vector<std::vector<int>>& passing)
    {
        findEnds(std::exchange(passing[m_index], {}));
        m_sealedOut = crowdedBorders(&CurveEnds::from);
        m_sealedIn = crowdedBorders(&CurveEnds::to);
        const std::vector<int> legOf = makeLegs();
        cutControlMasses();
        cutHubs(&Leg::from, &Leg::to);
        cutHubs(&Leg::to, &Leg::from);
        assignRanks(m_graph);
        for (std::size_t i = 0; i < m_curveEnds.size(); ++i)
            record(m_curveEnds[i], legOf[i], passing);
    }

private:
    bool isBox(int node) const { return node < m_graph.boxCount; }

    bool isOpen(int node) const { return isBox(node) && m_plan.levelOf[m_level.children[node]] >= 0; }

    const Item& itemAt(int node) const { return m_hierarchy.item(m_level.children[node]); }

    int boxAround(ItemId item) const
    {
        assert(item != m_level.scope && m_hierarchy.encloses(m_level.scope, item));
        // A level of cards alone, which the largest are, needs no search.
        if (m_hierarchy.item(m_level.scope).end - m_level.scope - 1 == m_graph.boxCount)
            return item - m_level.scope - 1;
        return std::ranges::upper_bound(m_level.children, item) - m_level.children.begin() - 1;
    }

    void findEnds(const std::vector<int>& curves)
    {
        std::vector<SourceKey> inlets;
        std::vector<SourceKey> outlets;
        const auto isInside = [&](ItemId item) { return m_hierarchy.encloses(m_level.scope, item); };
        for (const int index : curves) {
            const PlannedCurve& curve = m_plan.curves[index];
            if (!isInside(curve.from) || !isInside(curve.to))
                (isInside(curve.to) ? inlets : outlets).push_back(curve.source);
        }
        sortDistinct(inlets);
        sortDistinct(outlets);
        m_graph.inletCount = std::ssize(inlets);
        m_graph.outletCount = std::ssize(outlets);
        m_curveEnds.reserve(curves.size());
        for (const int index : curves) {
            const PlannedCurve& curve = m_plan.curves[index];
            const auto port = [&](const std::vector<SourceKey>& keys) -> int {
                return m_graph.boxCount + (std::ranges::lower_bound(keys, curve.source) - keys.begin());
            };
            const int from = isInside(curve.from) ? boxAround(curve.from) : port(inlets);
            const int to = isInside(curve.to) ? boxAround(curve.to) : m_graph.inletCount + port(outlets);
            m_curveEnds.push_back(
                {.from = from, .loops = curve.loops && isBox(from) && isBox(to), .to = to, .curve = index});
        }
        m_level.ports = std::move(inlets);
        m_level.ports.insert(m_level.ports.end(), outlets.begin(), outlets.end());
    }

    /// By node: whether too many sources meet it at this end of their curves to get a port each.
    std::vector<bool> crowdedBorders(int CurveEnds::* end) const
    {
        std::vector<bool> crowded(m_graph.nodeCount());
        if (m_curveEnds.size() <= mostCardPorts)
            return crowded;
        std::vector<std::pair<int, SourceKey>> ports;
        for (const CurveEnds& ends : m_curveEnds)
            if (isOpen(ends.*end) || (isBox(ends.*end) && end == &CurveEnds::from))
                ports.emplace_back(ends.*end, m_plan.curves[ends.curve].source);
        sortDistinct(ports);
        for (std::size_t i = 0; i < ports.size(); ++i) {
            const int node = ports[i].first;
            const std::size_t most = isOpen(node) && itemAt(node).role == Role::Main ? mostBorderPorts : mostCardPorts;
            crowded[node] = i >= most && ports[i - most].first == node;
        }
        return crowded;
    }

    /// Returns the leg for each of `m_curveEnds`.
    std::vector<int> makeLegs()
    {
        for (CurveEnds& ends : m_curveEnds) {
            const PlannedCurve& curve = m_plan.curves[ends.curve];
            const SourceKey kind = isControlKey(curve.source) ? 0 : 1;
            ends.start = m_sealedOut[ends.from] ? kind : curve.source;
            if (isOpen(ends.to) && !m_sealedIn[ends.to])
                ends.entry = curve.source;
            else if (isBox(ends.to) && itemAt(ends.to).kind == ItemKind::Card)
                ends.entry = m_plan.edges[curve.firstEdge].slot;
        }
        std::ranges::sort(m_curveEnds);
        std::vector<int> legOf;
        legOf.reserve(m_curveEnds.size());
        m_graph.legs.reserve(m_curveEnds.size());
        const CurveEnds* previous = nullptr;
        int net = -1;
        for (const CurveEnds& ends : m_curveEnds) {
            const PlannedCurve& curve = m_plan.curves[ends.curve];
            net += !previous || previous->net() != ends.net() ? 1 : 0;
            if (!previous || previous->leg() != ends.leg())
                m_graph.legs.push_back({.from = ends.from,
                                        .to = ends.to,
                                        .net = net,
                                        .source = curve.source,
                                        .control = isControlKey(curve.source),
                                        .bundled = m_sealedOut[ends.from],
                                        .back = ends.loops,
                                        .cut = true});
            // Side work inside the main path's scopes must not bend that path.
            const auto fits = [&](int node) {
                return !isBox(node) || itemAt(node).role == m_hierarchy.item(curve.from).role;
            };
            if (fits(ends.from) && fits(ends.to))
                m_graph.legs.back().cut = false;
            noteDataDepth(m_graph.legs.back(), curve);
            legOf.push_back(std::ssize(m_graph.legs) - 1);
            previous = &ends;
        }
        return legOf;
    }

    void noteDataDepth(Leg& leg, const PlannedCurve& curve) const
    {
        for (const Edge& edge : std::span(m_plan.edges).subspan(curve.firstEdge, curve.edgeCount)) {
            const Item& source = m_hierarchy.item(m_hierarchy.cardOf(edge.source.op));
            if (!leg.control && source.dataOps > 0 && m_hierarchy.payload(edge.consumer) == Payload::Data)
                leg.dataDepth = std::max(leg.dataDepth, source.lastDepth);
        }
    }

    void noteOperand(Leg& leg, const PlannedCurve& curve) const
    {
        if (!leg.control && isBox(leg.to) && itemAt(leg.to).op != noOp) {
            const Op& reader = m_hierarchy.graph().op(itemAt(leg.to).op);
            if (reader.inputs.size() == 2 && dependsOnInputOrder(reader) && reader.info.category != Category::Shaping)
                leg.operand = m_plan.edges[curve.firstEdge].slot + 1;
        }
    }

    void cutControlMasses()
    {
        const auto count = std::ranges::count_if(m_graph.legs, [](const Leg& leg) { return leg.control && !leg.cut; });
        if (count > hubDegree + m_graph.boxCount)
            for (Leg& leg : m_graph.legs)
                leg.cut = leg.cut || leg.control;
    }

    /// A hub keeps the leg to its nearest neighbour, and every leg that brings a box its latest data.
    void cutHubs(int Leg::* end, int Leg::* other)
    {
        if (m_graph.legs.size() <= hubDegree)
            return;
        const bool isFanIn = end == &Leg::to;
        std::vector<std::pair<int, int>> neighbours;
        for (const Leg& leg : m_graph.legs)
            if (!leg.cut && isBox(leg.*other))
                neighbours.emplace_back(leg.*end, leg.*other);
        sortDistinct(neighbours);
        std::vector<int> degree(m_graph.nodeCount());
        std::vector<int> nearest(m_graph.nodeCount());
        const auto distance = [&](int node) { return isFanIn ? -itemAt(node).lastDepth : itemAt(node).lastDepth; };
        for (const auto& [hub, neighbour] : neighbours) {
            if (degree[hub] == 0 || distance(neighbour) < distance(nearest[hub]))
                nearest[hub] = neighbour;
            ++degree[hub];
        }
        std::vector<int> latestData(m_graph.nodeCount());
        for (const Leg& leg : m_graph.legs)
            if (!leg.cut)
                latestData[leg.to] = std::max(latestData[leg.to], leg.dataDepth);
        for (Leg& leg : m_graph.legs) {
            const int hub = leg.*end;
            if (leg.cut || degree[hub] <= hubDegree || !isBox(leg.*other) || leg.*other == nearest[hub])
                continue;
            const bool isMain = leg.dataDepth >= (isFanIn ? 0 : latestData[leg.to]);
            leg.cut = !isMain || degree[hub] > mostMainNeighbours;
            leg.orders = leg.cut && !leg.control && isBox(hub);
        }
    }

    void record(const CurveEnds& ends, int leg, std::vector<std::vector<int>>& passing)
    {
        PlannedCurve& curve = m_plan.curves[ends.curve];
        if (m_graph.legs[leg].cut)
            return;
        noteOperand(m_graph.legs[leg], curve);
        curve.legs.insert(isBox(ends.to) ? curve.legs.end() : curve.legs.begin(), {m_index, leg});
        if (isBox(ends.from)) {
            curve.start = m_level.children[ends.from];
            if (isOpen(ends.from) && !m_sealedOut[ends.from])
                passing[m_plan.levelOf[curve.start]].push_back(ends.curve);
        }
        if (isBox(ends.to)) {
            curve.finish = m_level.children[ends.to];
            if (isOpen(ends.to) && !m_sealedIn[ends.to])
                passing[m_plan.levelOf[curve.finish]].push_back(ends.curve);
        }
    }

    const Hierarchy& m_hierarchy;
    Plan& m_plan;
    int m_index;
    Level& m_level;
    LevelGraph& m_graph;
    std::vector<CurveEnds> m_curveEnds;
    std::vector<bool> m_sealedIn;
    std::vector<bool> m_sealedOut;
};
} // namespace

void buildLevel(const Hierarchy& hierarchy, Plan& plan, int level, std::vector<std::vector<int>>& passing)
{
    LevelBuilder(hierarchy, plan, level).build(passing);
}
} // namespace graft
