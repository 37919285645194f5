#include "ui/painting/scene_painter.h"

#include "ui/painting/box_painter.h"
#include "ui/painting/curve_painter.h"
#include "ui/painting/end_names.h"
#include "ui/painting/ground_painter.h"
#include "ui/painting/landmarks.h"

namespace graft {
namespace {
constexpr std::size_t mostBlocks = 6000;
constexpr std::size_t mostOutlined = 1200;
constexpr std::size_t mostTitled = 520;
constexpr std::size_t mostLettered = 260;
constexpr std::size_t mostRounded = 110;
constexpr std::size_t mostBorders = 1200;

Detail detailFor(const PaintContext& context, std::size_t faces)
{
    if (!context.hurried)
        return Detail::Full;
    if (context.zoom < wordlessZoom || faces > mostTitled)
        return Detail::Block;
    if (context.zoom < readableZoom || faces > mostLettered)
        return Detail::Title;
    return faces > mostRounded ? Detail::Plain : Detail::Full;
}

/// The open scopes that are large enough to see, outer ones first.
std::vector<BoxId> bordersInSight(const PaintContext& context)
{
    constexpr double smallestPixels = 14;
    const SpatialIndex& index = context.scene.borderIndex;
    std::vector<BoxId> borders;
    for (const auto& cluster :
         index.survey(context.area, context.hurried ? mostBorders : SIZE_MAX, smallestPixels / context.zoom))
        if (cluster.count == 1 &&
            std::min(cluster.rect.width(), cluster.rect.height()) * context.zoom >= smallestPixels)
            borders.push_back(index.entries()[cluster.first].id);
    std::ranges::sort(borders);
    // Of the borders around the whole area only the innermost shows.
    const auto surrounds = [&](BoxId id) { return context.scene.boxes[id].rect.contains(context.area); };
    const auto inner = std::ranges::find_if_not(borders, surrounds);
    borders.erase(borders.begin(), inner == borders.begin() ? inner : inner - 1);
    return borders;
}

void paintBlocks(const PaintContext& context, std::span<const SpatialIndex::Cluster> clusters)
{
    const QSizeF smallest(2 / context.painter.transform().m11(), 1 / context.painter.transform().m22());
    context.painter.setRenderHint(QPainter::Antialiasing, false);
    for (const SpatialIndex::Cluster& cluster : clusters) {
        const BoxId id = context.scene.faceIndex.entries()[cluster.first].id;
        const QColor tint =
            context.marks.hasHighlight() && !context.marks.isFaded(cluster) ? context.theme.walk : context.tintOf(id);
        const QRectF rect(cluster.rect.topLeft(), cluster.rect.size().expandedTo(smallest));
        context.painter.fillRect(
            rect, context.faded(mix(tint, context.theme.background, 0.2), context.marks.isFaded(cluster)));
    }
}
} // namespace

void paintThumbnail(const PaintContext& context)
{
    context.painter.fillRect(context.area, context.theme.background);
    paintBlocks(context, context.scene.faceIndex.survey(context.area, mostOutlined));
}

void paintScene(const PaintContext& context)
{
    constexpr double badgeReach = 12;
    const Scene& scene = context.scene;
    const std::vector<SpatialIndex::Cluster> clusters =
        scene.faceIndex.survey(context.area.adjusted(-badgeReach, -badgeReach, badgeReach, badgeReach),
                               context.hurried ? mostBlocks : SIZE_MAX, 3 / context.zoom);
    std::vector<BoxId> faces;
    for (const SpatialIndex::Cluster& cluster : clusters)
        if (cluster.count == 1)
            faces.push_back(scene.faceIndex.entries()[cluster.first].id);
    std::ranges::sort(faces);
    const Detail detail = detailFor(context, clusters.size());

    const std::vector<BoxId> borders = bordersInSight(context);
    paintGround(context, borders, detail);
    for (const auto& [from, to] : context.marks.unstubbed())
        paintLooseCurve(context, exitOf(scene, from), entryOf(scene, to),
                        QPen(context.theme.selection, 0, Qt::DotLine));
    for (const auto& [from, to] : context.marks.bridges())
        paintLooseCurve(context, exitOf(scene, from), entryOf(scene, to),
                        QPen(context.theme.walk, context.hurried ? 0 : 2));
    paintCurves(context, detail >= Detail::Plain);
    if (context.hurried && (context.zoom < wordlessZoom || clusters.size() > mostOutlined))
        paintBlocks(context, clusters);
    else
        for (const BoxId id : faces)
            paintFace(context, id, detail);

    if (context.hurried && context.zoom < readableZoom)
        paintLandmarks(context, borders);
    if (detail <= Detail::Title)
        paintEndNames(context, faces);

    constexpr std::size_t mostBadged = 150;
    std::vector<BoxId> badged;
    for (const SpatialIndex::Cluster& cluster : clusters)
        if (const BoxId id = context.marks.firstBadged(cluster); id != noBox)
            badged.push_back(id);
    std::ranges::copy_if(borders, std::back_inserter(badged),
                         [&](BoxId id) { return context.marks.has(id, Badge::Selected); });
    for (const BoxId id :
         std::span(badged).first(context.hurried ? std::min(badged.size(), mostBadged) : badged.size()))
        paintBadges(context, id);
}
} // namespace graft
