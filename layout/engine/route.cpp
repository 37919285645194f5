#include "layout/engine/route.h"

#include <QHashFunctions>

#include <cassert>

namespace graft {
PieceShape shapeOf(const Piece& piece, const LevelGeometry& geometry, Flow flow)
{
    using Kind = PieceShape::Kind;
    assert(std::ranges::is_sorted(piece.nodes));
    const LevelGraph& graph = geometry.level->graph;
    const auto inside = [&](int node) { return node < graph.boxCount ? geometry.inside[node] : nullptr; };
    const auto local = [&](int node) -> int {
        return std::ranges::lower_bound(piece.nodes, node) - piece.nodes.begin();
    };
    PieceShape shape{.flow = flow};
    shape.nodes.reserve(piece.nodes.size());
    shape.legs.reserve(piece.legs.size());
    for (const int node : piece.nodes) {
        const Kind kind = node >= graph.boxCount ? Kind::Port : inside(node) ? Kind::OpenBox : Kind::ClosedBox;
        const QSizeF size = geometry.nodes[node].size();
        shape.nodes.push_back({kind, graph.ranks[node], size});
        shape.hash = qHash(std::pair(qRound(size.width()), qRound(size.height())), shape.hash + graph.ranks[node]);
    }
    int net = -1;
    const Leg* previous = nullptr;
    for (const int index : piece.legs) {
        const Leg& leg = graph.legs[index];
        const auto port = [&](int node, bool isInlet) {
            return inside(node) ? inside(node)->portPosition(leg.source, isInlet) : std::nullopt;
        };
        assert(!previous || previous->net <= leg.net);
        net += previous && previous->net == leg.net ? 0 : 1;
        previous = &leg;
        shape.legs.push_back({local(leg.from), local(leg.to), net, leg.operand, leg.control, leg.bundled, leg.back,
                              port(leg.from, false), port(leg.to, true)});
        shape.hash = qHash(std::pair(shape.legs.back().from, shape.legs.back().to), shape.hash);
    }
    return shape;
}

void followRoute(const Route& route, const Piece& piece, LevelGeometry& geometry)
{
    for (std::size_t node = 0; node < piece.nodes.size(); ++node) {
        geometry.nodes[piece.nodes[node]] = route.nodes[node];
        geometry.fallback[piece.nodes[node]] = route.fallback;
    }
    for (std::size_t leg = 0; leg < piece.legs.size(); ++leg) {
        geometry.waypoints[piece.legs[leg]] = route.waypoints[leg];
        geometry.labelRoom[piece.legs[leg]] = route.labelRoom[leg];
    }
}

RoutePtr Routes::like(const RoutePtr& route) const
{
    const auto found = m_routes.find(route);
    return found == m_routes.end() ? nullptr : *found;
}
} // namespace graft
