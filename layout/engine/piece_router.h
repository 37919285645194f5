#pragma once
#include "layout/engine/port_fitting.h"
#include "layout/engine/route.h"

namespace graft {
/// Works out the route of one shape: first as a layered graph, in which long legs run through dummies, and then, given
/// that graph's placement, as boxes and waypoints.
class PieceRouter {
public:
    /// The route has its shape and nothing else.
    explicit PieceRouter(Route& route);

    [[nodiscard]] LayeredGraph layered();
    /// Fills in the rest of the route.
    void route(const LayeredGraph& layered, const Placement& placement);

private:
    /// A leg's way through the layered graph. Its dummies are numbered in the order passed.
    struct PlacedLeg {
        int firstDummy = 0;
        int dummyCount = 0;
        double startX = 0;
        double endX = 0;
    };

    struct Row {
        double top = 0;
        double height = 0;

        [[nodiscard]] double bottom() const { return top + height; }
    };

    [[nodiscard]] const PieceShape::Leg& leg(std::size_t index) const { return m_route->shape.legs[index]; }

    [[nodiscard]] int nodeCount() const { return std::ssize(m_route->nodes); }

    [[nodiscard]] int rankOf(int node) const { return m_route->shape.nodes[node].rank; }

    [[nodiscard]] bool isClosedBox(int node) const
    {
        return m_route->shape.nodes[node].kind == PieceShape::Kind::ClosedBox;
    }

    [[nodiscard]] bool runsDown() const { return m_route->shape.flow == Flow::Down; }

    /// Where the leg meets an open box, from that box's centre; 0 for any other node.
    [[nodiscard]] double portOffset(std::size_t index, bool isInlet) const;
    void limitLabels();
    void spreadStarts(const std::vector<double>& centres);
    void spreadEnds(const std::vector<double>& centres);
    [[nodiscard]] std::vector<Row> stackRows(const LayeredGraph& layered, const std::vector<double>& centres) const;

    Route* m_route;
    std::vector<PlacedLeg> m_placedLegs;
    std::vector<OffsetEdge> m_offsetEdges;
};
} // namespace graft
