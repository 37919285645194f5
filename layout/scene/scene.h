#pragma once
#include "layout/scene/spatial_index.h"
#include "layout/view/face.h"

namespace graft {
using BoxId = int;
constexpr BoxId noBox = -1;

struct Box {
    QRectF rect;
    ItemId item = noItem;
    BoxId parent = noBox;
    int depth = 0;
    /// A frame around other boxes.
    bool open = false;
    /// Placed by the stand-by layout.
    bool fallback = false;
    Category category = Category::Other;
    Stubs stubs;
};

struct Edge {
    BoxId from = noBox;
    BoxId to = noBox;
    int firstPoint = 0;
    int pointCount = 0;
    int firstLink = 0;
    int linkCount = 0;
    bool control = false;
    bool loops = false;
    /// The width that a label at its start may take; 0 if it bears none.
    float labelRoom = 0;
};

/// A finished picture in absolute coordinates. It keeps the snapshot of the graph that it shows.
struct Scene {
    HierarchyPtr hierarchy;
    QRectF bounds;
    /// A frame comes before what it holds.
    std::vector<Box> boxes;
    std::vector<Edge> edges;
    std::vector<QPointF> points;
    std::vector<Link> links;
    /// The box that is, or hides, each item.
    std::vector<BoxId> boxOfItem;
    /// How many boxes the stand-by layout placed.
    int standByCount = 0;
    /// Where the reader should start: the earliest box of the main path, or one soon after it through which data comes
    /// in. noBox if there are no boxes.
    BoxId start = noBox;
    SpatialIndex frameIndex;
    /// Cards and closed scopes.
    SpatialIndex faceIndex;
    SpatialIndex edgeIndex;

    void buildIndexes();

    [[nodiscard]] const Graph& graph() const { return hierarchy->graph(); }

    [[nodiscard]] const Item& itemOf(BoxId box) const { return hierarchy->item(boxes[box].item); }

    /// The card or closed scope that stands for the op, or noBox.
    [[nodiscard]] BoxId boxOf(OpId op) const;

    /// A start, and then two control points and an end for each cubic segment.
    [[nodiscard]] std::span<const QPointF> curveOf(const Edge& edge) const
    {
        return std::span(points).subspan(edge.firstPoint, edge.pointCount);
    }

    [[nodiscard]] std::span<const Link> linksOf(const Edge& edge) const
    {
        return std::span(links).subspan(edge.firstLink, edge.linkCount);
    }

    [[nodiscard]] Face faceOf(BoxId box) const { return graft::faceOf(*hierarchy, boxes[box].item, boxes[box].stubs); }

    /// The innermost box at the point, or noBox.
    [[nodiscard]] BoxId boxAt(QPointF point) const;
    /// The index of the nearest edge that passes within `reach` of the point.
    [[nodiscard]] std::optional<int> edgeAt(QPointF point, double reach) const;
};

using ScenePtr = std::shared_ptr<const Scene>;

/// Where a face's row lies in its box.
[[nodiscard]] QRectF rowRect(const QRectF& box, const Face& face, int row);
} // namespace graft
