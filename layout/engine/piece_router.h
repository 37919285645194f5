#pragma once
#include "layout/engine/level_geometry.h"
#include "layout/engine/port_fitting.h"

namespace graft {
/// Lays out one connected piece whose boxes have their sizes: first as a layered graph, in which long legs run through
/// dummies, and then, given that graph's placement, as boxes and waypoints.
class PieceRouter {
public:
    PieceRouter(const Piece& piece, LevelGeometry& geometry, Flow flow);

    [[nodiscard]] LayeredGraph layered();
    /// Writes the piece's nodes and waypoints into the geometry, from the piece's own corner, and returns its size.
    QSizeF route(const LayeredGraph& layered, const Placement& placement);

private:
    /// A leg's nodes in the layered graph. Its dummies are numbered in the order passed.
    struct PlacedLeg {
        int from = 0;
        int to = 0;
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

    [[nodiscard]] const Leg& leg(std::size_t index) const { return m_graph->legs[m_piece->legs[index]]; }

    /// Where the leg meets an open box, from that box's centre; 0 for any other node.
    [[nodiscard]] double portOffset(std::size_t index, bool isInlet) const;
    void limitLabels();
    void spreadStarts(const std::vector<double>& centres);
    void spreadEnds(const std::vector<double>& centres);
    [[nodiscard]] std::vector<Row> stackRows(const LayeredGraph& layered, const std::vector<double>& centres) const;

    const Piece* m_piece;
    LevelGeometry* m_geometry;
    const LevelGraph* m_graph;
    Flow m_flow;
    std::vector<PlacedLeg> m_placedLegs;
    std::vector<OffsetEdge> m_offsetEdges;
};
} // namespace graft
