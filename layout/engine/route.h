#pragma once
#include "layout/engine/level_geometry.h"

#include <memory>
#include <unordered_set>

namespace graft {
/// All that decides how a piece is placed and routed. It names no item, so pieces that look alike have equal ones.
struct PieceShape {
    enum class Kind : std::uint8_t { ClosedBox, OpenBox, Port };

    struct Node {
        Kind kind = Kind::Port;
        int rank = 0;
        QSizeF size;

        bool operator==(const Node&) const = default;
    };

    /// A leg between two of these nodes.
    struct Leg {
        int from = 0;
        int to = 0;
        int net = 0;
        int operand = 0;
        bool control = false;
        bool bundled = false;
        bool back = false;
        /// Where it leaves or enters an open box, from that box's left.
        std::optional<double> outlet;
        std::optional<double> inlet;

        bool operator==(const Leg&) const = default;
    };

    /// Nodes and legs are in the piece's order.
    std::vector<Node> nodes;
    std::vector<Leg> legs;
    Flow flow = Flow::Down;
    std::size_t hash = 0;

    bool operator==(const PieceShape&) const = default;
};

/// The boxes in the geometry must have their sizes.
[[nodiscard]] PieceShape shapeOf(const Piece& piece, const LevelGeometry& geometry, Flow flow);

/// Where the nodes and legs of a shape lie, from its own corner. The parts mean what they do in a LevelGeometry.
struct Route {
    PieceShape shape;
    QSizeF size = {};
    std::vector<QRectF> nodes = {};
    std::vector<std::vector<QPointF>> waypoints = {};
    std::vector<float> labelRoom = {};
    bool fallback = false;
};

using RoutePtr = std::shared_ptr<const Route>;

/// Gives the nodes and legs of a piece of that shape their places.
void followRoute(const Route& route, const Piece& piece, LevelGeometry& geometry);

/// One route for each shape.
class Routes {
public:
    /// The route that is here for the same shape, or null.
    [[nodiscard]] RoutePtr like(const RoutePtr& route) const;

    void add(RoutePtr route) { m_routes.insert(std::move(route)); }

private:
    struct ByShape {
        std::size_t operator()(const RoutePtr& route) const { return route->shape.hash; }

        bool operator()(const RoutePtr& a, const RoutePtr& b) const { return a->shape == b->shape; }
    };

    std::unordered_set<RoutePtr, ByShape, ByShape> m_routes;
};
} // namespace graft
