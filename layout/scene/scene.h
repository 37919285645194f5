#pragma once
#include "layout/scene/spatial_index.h"
#include "layout/view/face.h"

namespace graft {
using BoxId = int;
constexpr BoxId noBox = -1;

/// An item as it is drawn: a card, a closed scope or stack, or the border of an open one.
struct Box {
    QRectF rect;
    ItemId item = noItem;
    BoxId parent = noBox;
    int depth = 0;
    /// A border around other boxes.
    bool open = false;
    /// Placed by the stand-by layout.
    bool fallback = false;
    Category category = Category::Other;
    Stubs stubs;
};

/// A line between two boxes, which stands for one edge or for several that run the same way.
struct Curve {
    BoxId from = noBox;
    BoxId to = noBox;
    int firstPoint = 0;
    int pointCount = 0;
    int firstEdge = 0;
    int edgeCount = 0;
    bool control = false;
    bool loops = false;
    /// The width that a label at its start may take; 0 if it bears none.
    float labelRoom = 0;
};

struct ColumnStart {
    /// Of the item at its head.
    std::string key;
    int row = 0;
};

/// A finished picture in absolute coordinates. It keeps the snapshot of the graph that it shows.
struct Scene {
    HierarchyPtr hierarchy;
    QRectF bounds;
    /// Around the outermost boxes of the foremost role.
    QRectF mainBounds;
    /// A border comes before what it holds.
    std::vector<Box> boxes;
    std::vector<Curve> curves;
    std::vector<QPointF> points;
    std::vector<Edge> edges;
    /// The box that is, or hides, each item.
    std::vector<BoxId> boxOfItem;
    /// The further columns of the longest chain. Nothing if no chain could have had any.
    std::optional<std::vector<ColumnStart>> columns;
    /// How many boxes the stand-by layout placed.
    int standByCount = 0;
    /// Where the reader should start: the earliest box of the main path, or one soon after it through which data comes
    /// in. noBox if there are no boxes.
    BoxId start = noBox;
    SpatialIndex borderIndex;
    /// Cards and closed scopes.
    SpatialIndex faceIndex;
    SpatialIndex curveIndex;

    /// Each reads only what it indexes, so two threads may call one each.
    void indexBoxes();
    void indexCurves();

    [[nodiscard]] const Graph& graph() const { return hierarchy->graph(); }

    [[nodiscard]] const Item& itemOf(BoxId box) const { return hierarchy->item(boxes[box].item); }

    /// The card or closed scope that stands for the op, or noBox.
    [[nodiscard]] BoxId boxOf(OpId op) const;

    /// A start, and then two control points and an end for each cubic segment.
    [[nodiscard]] std::span<const QPointF> pointsOf(const Curve& curve) const
    {
        return std::span(points).subspan(curve.firstPoint, curve.pointCount);
    }

    [[nodiscard]] std::span<const Edge> edgesOf(const Curve& curve) const
    {
        return std::span(edges).subspan(curve.firstEdge, curve.edgeCount);
    }

    [[nodiscard]] Face faceOf(BoxId box) const { return graft::faceOf(*hierarchy, boxes[box].item, boxes[box].stubs); }

    /// The innermost box at the point, or noBox.
    [[nodiscard]] BoxId boxAt(QPointF point) const;
    /// The index of the nearest curve that passes within `reach` of the point.
    [[nodiscard]] std::optional<int> curveAt(QPointF point, double reach) const;
};

using ScenePtr = std::shared_ptr<const Scene>;

/// Where a face's row lies in its box.
[[nodiscard]] QRectF rowRect(const QRectF& box, const Face& face, int row);
} // namespace graft
