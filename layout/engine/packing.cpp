#include "layout/engine/packing.h"

#include "layout/view/face.h"

#include <cassert>
#include <cmath>

// No leg joins two pieces, so they can be moved as plain rectangles. The leaders stand side by side at the left: the
// pieces with ports, or else the main piece with the most ops. The rest fill shelves to their right, by role and then
// by height. The border goes around it all with room for the title, and the legs at ports are drawn out to meet it.

namespace graft {
namespace {
constexpr double borderPadding = 6;
constexpr double pieceGap = 24;

/// A piece with its rectangle, and what decides its place among the others.
struct Parcel {
    const Piece* piece = nullptr;
    QRectF rect;
    bool hasInlets = false;
    bool hasOutlets = false;
    Role role = Role::Housekeeping;
    int ops = 0;

    [[nodiscard]] bool hasPorts() const { return hasInlets || hasOutlets; }
};

std::vector<Parcel> parcelsOf(const Hierarchy& hierarchy, const Level& level, std::span<const QSizeF> sizes)
{
    std::vector<Parcel> parcels;
    for (const Piece& piece : level.graph.pieces) {
        Parcel parcel{&piece, {{}, sizes[parcels.size()]}};
        for (const int node : piece.nodes) {
            parcel.hasInlets = parcel.hasInlets || level.graph.isInlet(node);
            parcel.hasOutlets = parcel.hasOutlets || level.graph.isOutlet(node);
            if (node < level.graph.boxCount) {
                parcel.role = std::min(parcel.role, hierarchy.item(level.children[node]).role);
                parcel.ops += std::ssize(hierarchy.opsOf(level.children[node]));
            }
        }
        parcels.push_back(parcel);
    }
    std::ranges::stable_sort(parcels, {}, [](const Parcel& parcel) {
        return std::tuple(!parcel.hasPorts(), parcel.role, parcel.hasPorts() ? 0 : -parcel.rect.height(), -parcel.ops);
    });
    // Rows pack best by height, but the piece that leads is the one with the most ops.
    if (!parcels.empty() && !parcels[0].hasPorts()) {
        const auto largest = std::ranges::min_element(
            parcels, {}, [](const Parcel& parcel) { return std::pair(parcel.role, -parcel.ops); });
        std::rotate(parcels.begin(), largest, largest + 1);
    }
    return parcels;
}

/// Fills rows to the right of `lead`, about as tall as it is, or in a block of pleasant shape if that is taller.
QRectF shelve(std::span<Parcel> parcels, const QRectF& lead, double gap)
{
    double area = 0;
    double widest = 0;
    for (const Parcel& parcel : parcels) {
        area += (parcel.rect.width() + pieceGap) * (parcel.rect.height() + pieceGap);
        widest = std::max(widest, parcel.rect.width());
    }
    const double width = std::max(widest, area / std::max(lead.height(), std::sqrt(area / 1.6)));
    const double left = lead.isNull() ? 0 : lead.right() + gap;
    QRectF all = lead;
    QPointF at(left, 0);
    double rowBottom = 0;
    for (Parcel& parcel : parcels) {
        if (at.x() > left && at.x() - left + parcel.rect.width() > width)
            at = {left, rowBottom + pieceGap};
        parcel.rect.moveTopLeft(at);
        at.rx() += parcel.rect.width() + pieceGap;
        rowBottom = std::max(rowBottom, parcel.rect.bottom());
        all |= parcel.rect;
    }
    return all;
}

/// Returns the size of all together.
QSizeF arrangeParcels(std::vector<Parcel>& parcels, bool isRoot)
{
    // Pieces with ports stand side by side, for each needs a free way to the border.
    std::size_t leaders = std::ranges::count_if(parcels, &Parcel::hasPorts);
    if (leaders == 0 && !parcels.empty() && (isRoot || parcels[0].piece->nodes.size() > 1))
        leaders = parcels.size() > 1 && parcels[1].rect.size() == parcels[0].rect.size() ? 0 : 1;
    QRectF lead;
    for (Parcel& parcel : std::span(parcels).first(leaders)) {
        parcel.rect.moveLeft(lead.isNull() ? 0 : lead.right() + pieceGap);
        lead |= parcel.rect;
    }
    for (Parcel& parcel : std::span(parcels).first(leaders))
        if (parcel.hasOutlets && !parcel.hasInlets)
            parcel.rect.moveBottom(lead.bottom());
    return shelve(std::span(parcels).subspan(leaders), lead, isRoot ? 2 * pieceGap : pieceGap).size();
}

void moveParcel(const Parcel& parcel, QPointF offset, LevelGeometry& geometry)
{
    const LevelGraph& graph = geometry.level->graph;
    for (const int node : parcel.piece->nodes)
        geometry.nodes[node].translate(offset);
    for (const int leg : parcel.piece->legs) {
        std::vector<QPointF>& waypoints = geometry.waypoints[leg];
        for (QPointF& point : waypoints)
            point += offset;
        if (graph.isInlet(graph.legs[leg].from))
            waypoints.front().setY(0);
        if (graph.isOutlet(graph.legs[leg].to))
            waypoints.back().setY(geometry.size.height());
    }
}
} // namespace

void packLevel(const Hierarchy& hierarchy, LevelGeometry& geometry, std::span<const QSizeF> sizes, double titleWidth)
{
    const Level& level = *geometry.level;
    assert(sizes.size() == level.graph.pieces.size());
    const bool isRoot = level.scope == rootItem;
    std::vector<Parcel> parcels = parcelsOf(hierarchy, level, sizes);
    const QSizeF content = arrangeParcels(parcels, isRoot);

    // The title lies across the flow when that runs down, and along it when it runs right.
    const bool runsDown = hierarchy.options().flow == Flow::Down;
    const double titleStrip = borderTitleHeight + 2;
    QPointF corner = isRoot     ? QPointF()
                     : runsDown ? QPointF(borderPadding, titleStrip)
                                : QPointF(titleStrip, borderPadding);
    if (!isRoot && runsDown) {
        // No curve may cross the title. The other side widens a little too, to keep the path near the middle.
        corner.setX(std::max(corner.x(), (titleWidth - content.width()) / 2));
        for (const Parcel& parcel : parcels)
            for (const int node : parcel.piece->nodes)
                if (level.graph.isInlet(node))
                    corner.setX(std::max(corner.x(), titleWidth - parcel.rect.left() - geometry.nodes[node].x()));
    }
    if (isRoot)
        geometry.size = content;
    else if (runsDown)
        geometry.size =
            content + QSizeF(corner.x() + std::min(corner.x(), 4 * borderPadding), titleStrip + borderPadding);
    else
        geometry.size = content + QSizeF(titleStrip + borderPadding, 2 * borderPadding);
    if (!isRoot)
        geometry.size = geometry.size.expandedTo(runsDown ? QSizeF(titleWidth, 0) : QSizeF(0, titleWidth));
    for (const Parcel& parcel : parcels)
        moveParcel(parcel, corner + parcel.rect.topLeft(), geometry);
}
} // namespace graft
