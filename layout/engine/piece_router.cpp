#include "layout/engine/piece_router.h"

#include <QtMath>

#include <cassert>
#include <cmath>
#include <numeric>

// A leg that passes a row gets a dummy there: a thin node that keeps its way clear, shared by the legs of its net. With
// those, every edge joins neighbouring rows, and the piece is a layered graph. Once that is placed, the legs' ends are
// spread along their boxes in the order of where they lead, and the rows are spaced by how far the legs swing between
// them. A leg runs straight through each row and bends only in the gaps, so it crosses no box.

namespace graft {
namespace {
/// Added to a box's width, so that boxes keep further apart than dummies do.
constexpr int boxMargin = 14;
constexpr int dummyWidth = 2;
constexpr double arrowRun = 7;
constexpr double turnRoom = 26;
/// The room for a shape beside the start of a curve, which runs straight for that height.
constexpr double labelWidth = 92;
constexpr double labelHeight = 13;

/// The runs of consecutive indexes that have the same key.
template <typename Key, typename Visit>
void forEachRun(std::span<int> indexes, const Key& key, const Visit& visit)
{
    for (auto first = indexes.begin(); first != indexes.end();) {
        const auto last = std::find_if(first, indexes.end(), [&](int index) { return key(index) != key(*first); });
        visit(std::span<int>(first, last));
        first = last;
    }
}

std::vector<int> indexesBelow(std::size_t count)
{
    std::vector<int> indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    return indexes;
}

double spreadPosition(const QRectF& box, int index, int count, double widestStep)
{
    return box.center().x() + (index - (count - 1) / 2.0) * std::min(widestStep, box.width() / (count + 0.5));
}
} // namespace

PieceRouter::PieceRouter(Route& route) : m_route(&route), m_placedLegs(route.shape.legs.size())
{
    for (const PieceShape::Node& node : route.shape.nodes)
        route.nodes.emplace_back(QPointF(), node.size);
    route.waypoints.resize(m_placedLegs.size());
    route.labelRoom.resize(m_placedLegs.size());
}

LayeredGraph PieceRouter::layered()
{
    LayeredGraph graph;
    for (const PieceShape::Node& node : m_route->shape.nodes)
        graph.nodes.push_back(
            {node.rank, node.kind == PieceShape::Kind::Port ? dummyWidth : qCeil(node.size.width()) + boxMargin});
    const auto connect = [&](int a, int b, int weight, double aOffset = 0, double bOffset = 0) {
        assert(std::abs(graph.nodes[a].rank - graph.nodes[b].rank) == 1);
        const bool descends = graph.nodes[a].rank < graph.nodes[b].rank;
        graph.edges.push_back({descends ? a : b, descends ? b : a, weight});
        m_offsetEdges.push_back({graph.edges.back(), aOffset, bOffset});
    };
    std::vector<int> order = indexesBelow(m_placedLegs.size());
    const auto net = [&](int index) { return std::pair(leg(index).net, leg(index).back); };
    std::ranges::stable_sort(order, {}, net);
    forEachRun(order, net, [&](std::span<int> run) {
        // A leg against the flow also passes beside its own two boxes.
        const bool back = leg(run[0]).back;
        const int from = leg(run[0]).from;
        const int firstRank = graph.nodes[from].rank + (back ? 0 : 1);
        const int firstDummy = std::ssize(graph.nodes);
        bool isAttached = false;
        for (const int index : run) {
            const int to = leg(index).to;
            const int count = back ? firstRank - graph.nodes[to].rank + 1 : graph.nodes[to].rank - firstRank;
            m_placedLegs[index] = {firstDummy, count};
            for (int dummy = std::ssize(graph.nodes); dummy < firstDummy + count; ++dummy) {
                graph.nodes.push_back({firstRank + (dummy - firstDummy) * (back ? -1 : 1), dummyWidth});
                if (dummy > firstDummy)
                    connect(dummy - 1, dummy, 12);
            }
            if (back) {
                connect(from, firstDummy + 1, 1);
                connect(to, firstDummy + count - 2, 1);
            } else if (count == 0) {
                connect(from, to, leg(index).control ? 1 : 4, portOffset(index, false), portOffset(index, true));
            } else {
                if (!isAttached)
                    connect(from, firstDummy, 1, portOffset(index, false));
                isAttached = true;
                connect(firstDummy + count - 1, to, 1, 0, portOffset(index, true));
            }
        }
    });
    std::ranges::sort(graph.edges);
    const auto ends = [](const LayeredGraph::Edge& edge) { return std::pair(edge.upper, edge.lower); };
    graph.edges.erase(std::ranges::unique(graph.edges, {}, ends).begin(), graph.edges.end());
    return graph;
}

double PieceRouter::portOffset(std::size_t index, bool isInlet) const
{
    const std::optional<double>& port = isInlet ? leg(index).inlet : leg(index).outlet;
    return port ? *port - m_route->nodes[isInlet ? leg(index).to : leg(index).from].width() / 2 : 0;
}

/// A label hangs below its box, where a taller neighbour may stand.
void PieceRouter::limitLabels()
{
    std::vector<int> nodes = indexesBelow(nodeCount());
    const auto place = [&](int node) { return std::pair(rankOf(node), m_route->nodes[node].left()); };
    std::ranges::sort(nodes, {}, place);
    for (std::size_t index = 0; index < m_placedLegs.size(); ++index) {
        const int from = leg(index).from;
        const auto next = std::ranges::upper_bound(nodes, place(from), {}, place);
        float& room = m_route->labelRoom[index];
        if (runsDown() && next != nodes.end() && rankOf(*next) == rankOf(from) &&
            m_route->nodes[*next].height() > m_route->nodes[from].height())
            room = std::min<float>(room, m_route->nodes[*next].left() - m_placedLegs[index].startX + 2);
    }
}

void PieceRouter::spreadStarts(const std::vector<double>& centres)
{
    std::vector<int> order = indexesBelow(m_placedLegs.size());
    forEachRun(
        order, [&](int index) { return leg(index).from; },
        [&](std::span<int> run) {
            const QRectF& box = m_route->nodes[leg(run[0]).from];
            std::vector<std::pair<double, std::span<int>>> nets;
            forEachRun(
                run, [&](int index) { return leg(index).net; },
                [&](std::span<int> net) {
                    double heading = 0;
                    for (const int index : net)
                        heading += centres[m_placedLegs[index].dummyCount > 0 ? m_placedLegs[index].firstDummy
                                                                              : leg(index).to];
                    nets.emplace_back(heading / net.size(), net);
                });
            std::ranges::stable_sort(nets, {}, [](const auto& net) { return net.first; });
            for (int rank = 0; rank < std::ssize(nets); ++rank) {
                const double spread = spreadPosition(box, rank, std::ssize(nets), 90);
                const double next = spreadPosition(box, rank + 1, std::ssize(nets), 90);
                for (const int index : nets[rank].second) {
                    const std::optional<double>& port = leg(index).outlet;
                    m_placedLegs[index].startX = port ? box.left() + *port : spread;
                    m_route->labelRoom[index] = leg(index).bundled ? 0
                                                : rank + 1 < std::ssize(nets)
                                                    ? next - spread
                                                    : std::max(box.right() - spread + 20, labelWidth);
                }
            }
        });
}

void PieceRouter::spreadEnds(const std::vector<double>& centres)
{
    std::vector<int> order = indexesBelow(m_placedLegs.size());
    std::ranges::stable_sort(order, {}, [&](int index) {
        const PlacedLeg& placed = m_placedLegs[index];
        return std::tuple(leg(index).to, leg(index).operand,
                          placed.dummyCount > 0 ? centres[placed.firstDummy + placed.dummyCount - 1] : placed.startX);
    });
    forEachRun(
        order, [&](int index) { return leg(index).to; },
        [&](std::span<int> run) {
            const QRectF& box = m_route->nodes[leg(run[0]).to];
            for (int rank = 0; rank < std::ssize(run); ++rank) {
                const std::optional<double>& port = leg(run[rank]).inlet;
                m_placedLegs[run[rank]].endX =
                    port ? box.left() + *port : spreadPosition(box, rank, std::ssize(run), 26);
            }
        });
}

std::vector<PieceRouter::Row> PieceRouter::stackRows(const LayeredGraph& layered,
                                                     const std::vector<double>& centres) const
{
    const int rowCount = std::ranges::max(layered.nodes, {}, &LayeredGraph::Node::rank).rank + 1;
    std::vector<Row> rows(rowCount);
    std::vector<double> sway(rowCount);
    std::vector<bool> labelled(rowCount);
    for (int node = 0; node < nodeCount(); ++node) {
        const int rank = rankOf(node);
        rows[rank].height = std::max(rows[rank].height, m_route->nodes[node].height());
        labelled[rank] = labelled[rank] || isClosedBox(node);
    }
    bool turnsAtTop = false;
    for (std::size_t index = 0; index < m_placedLegs.size(); ++index) {
        const PlacedLeg& placed = m_placedLegs[index];
        turnsAtTop = turnsAtTop || (leg(index).back && layered.nodes[leg(index).to].rank == 0);
        double x = placed.startX;
        for (int step = 0; !leg(index).back && step <= placed.dummyCount; ++step) {
            const double next = step < placed.dummyCount ? centres[placed.firstDummy + step] : placed.endX;
            double& widest = sway[layered.nodes[leg(index).from].rank + step];
            widest = std::max(widest, std::abs(next - x));
            x = next;
        }
    }
    // Legs that swing far need a taller gap, or they run flat and cannot be told apart.
    const double labelGap = runsDown() ? 32 : 106;
    rows[0].top = turnsAtTop ? turnRoom : 0;
    for (int rank = 1; rank < rowCount; ++rank) {
        const double least = labelled[rank - 1]                                   ? labelGap
                             : rows[rank - 1].height > 0 && rows[rank].height > 0 ? 16
                                                                                  : 8;
        rows[rank].top = rows[rank - 1].bottom() + std::round(least + std::min(sway[rank - 1] * 0.15, 110.0));
    }
    return rows;
}

void PieceRouter::route(const LayeredGraph& layered, const Placement& placement)
{
    assert(placement.centres.size() == layered.nodes.size());
    double left = INFINITY;
    double right = -INFINITY;
    std::vector<double> centres = placement.centres;
    fitToPorts(layered, m_offsetEdges, centres);
    for (std::size_t node = 0; node < layered.nodes.size(); ++node) {
        const double half = node < m_route->nodes.size() ? m_route->nodes[node].width() / 2 : 0;
        left = std::min(left, centres[node] - half);
        right = std::max(right, centres[node] + (half > 0 && runsDown() ? std::max(half, labelWidth - 20) : half));
    }
    for (double& centre : centres)
        centre -= left;
    for (std::size_t node = 0; node < m_route->nodes.size(); ++node)
        m_route->nodes[node].moveCenter({centres[node], 0});
    spreadStarts(centres);
    spreadEnds(centres);
    limitLabels();
    const std::vector<Row> rows = stackRows(layered, centres);
    for (int node = 0; node < nodeCount(); ++node)
        m_route->nodes[node].moveTop(rows[rankOf(node)].top);

    double bottom = rows.back().bottom();
    for (std::size_t index = 0; index < m_placedLegs.size(); ++index) {
        const PlacedLeg& placed = m_placedLegs[index];
        const bool back = leg(index).back;
        const Row& first = rows[layered.nodes[leg(index).from].rank];
        const Row& last = rows[layered.nodes[leg(index).to].rank];
        std::vector<QPointF>& points = m_route->waypoints[index];
        const auto pass = [&](double x, double enter, double leave) {
            if (points.size() >= 2 && points.back().x() == x && points[points.size() - 2].x() == x)
                points.back().setY(leave);
            else
                points.insert(points.end(), {{x, enter}, {x, leave}});
        };
        const double arrowStart = last.top - (last.height > 0 ? arrowRun : 0);
        const double start = m_route->nodes[leg(index).from].bottom();
        const bool hasLabel = !back && isClosedBox(leg(index).from);
        pass(placed.startX, start,
             std::max(first.bottom(), start + (!hasLabel    ? 0
                                               : runsDown() ? labelHeight
                                                            : labelWidth - 20)));
        for (int dummy = placed.firstDummy; dummy < placed.firstDummy + placed.dummyCount; ++dummy) {
            const Row& row = rows[layered.nodes[dummy].rank];
            pass(centres[dummy], back ? row.bottom() : row.top,
                 !back           ? row.bottom()
                 : &row == &last ? arrowStart
                                 : row.top);
        }
        pass(placed.endX, arrowStart, last.top);
        if (back)
            bottom = std::max(bottom, first.bottom() + turnRoom);
    }
    m_route->size = {right - left, bottom};
    m_route->fallback = placement.fallback;
}
} // namespace graft
