#include "ui/painting/scene_painter.h"

#include "ui/painting/box_painter.h"
#include "ui/painting/edge_painter.h"
#include "ui/painting/ground_painter.h"

namespace graft {
namespace {
constexpr std::size_t mostBlocks = 6000;
constexpr std::size_t mostOutlined = 1200;
constexpr std::size_t mostTitled = 520;
constexpr std::size_t mostLettered = 260;
constexpr std::size_t mostRounded = 110;
constexpr std::size_t mostFrames = 1200;

Detail detailFor(const Frame& frame, std::size_t faces)
{
    if (!frame.hurried)
        return Detail::Full;
    if (frame.zoom < 0.36 || faces > mostTitled)
        return Detail::Block;
    if (frame.zoom < readableZoom || faces > mostLettered)
        return Detail::Title;
    return faces > mostRounded ? Detail::Plain : Detail::Full;
}

/// The open scopes that are large enough to see, outer ones first.
std::vector<BoxId> framesInSight(const Frame& frame)
{
    constexpr double smallestPixels = 14;
    const SpatialIndex& index = frame.scene.frameIndex;
    std::vector<BoxId> frames;
    for (const auto& cluster :
         index.survey(frame.area, frame.hurried ? mostFrames : SIZE_MAX, smallestPixels / frame.zoom))
        if (cluster.count == 1 && std::min(cluster.rect.width(), cluster.rect.height()) * frame.zoom >= smallestPixels)
            frames.push_back(index.entries()[cluster.first].id);
    std::ranges::sort(frames);
    // Of the frames around the whole area only the innermost shows.
    const auto surrounds = [&](BoxId id) { return frame.scene.boxes[id].rect.contains(frame.area); };
    const auto inner = std::ranges::find_if_not(frames, surrounds);
    frames.erase(frames.begin(), inner == frames.begin() ? inner : inner - 1);
    return frames;
}

void paintBlocks(const Frame& frame, std::span<const SpatialIndex::Cluster> clusters)
{
    const QSizeF smallest(2 / frame.painter.transform().m11(), 1 / frame.painter.transform().m22());
    frame.painter.setRenderHint(QPainter::Antialiasing, false);
    for (const SpatialIndex::Cluster& cluster : clusters) {
        const BoxId id = frame.scene.faceIndex.entries()[cluster.first].id;
        const QColor tint =
            frame.marks.hasHighlight() && !frame.marks.isFaded(cluster) ? frame.theme.walk : frame.tintOf(id);
        const QRectF rect(cluster.rect.topLeft(), cluster.rect.size().expandedTo(smallest));
        frame.painter.fillRect(rect, frame.faded(mix(tint, frame.theme.background, 0.2), frame.marks.isFaded(cluster)));
    }
}

/// From far out, scopes stand for their contents: they are named in letters that do not shrink.
void paintLandmarks(const Frame& frame, std::span<const BoxId> boxes)
{
    constexpr std::size_t mostLandmarks = 60;
    constexpr QSizeF smallest(56, 30);
    const QTransform toDevice = frame.painter.transform();
    const QRectF view = toDevice.mapRect(frame.area);
    std::vector<QRectF> taken;
    frame.painter.save();
    frame.painter.resetTransform();
    frame.painter.setRenderHint(QPainter::Antialiasing);
    for (const BoxId id : boxes) {
        const QRectF rect = toDevice.mapRect(frame.scene.boxes[id].rect) & view;
        if (rect.width() < smallest.width() || rect.height() < smallest.height() || taken.size() == mostLandmarks)
            continue;
        const std::string title = titleOf(*frame.scene.hierarchy, frame.scene.boxes[id].item);
        const double room = std::min(face::widest, std::floor(rect.width() / 8) * 8 + 16);
        const QRectF plate(rect.topLeft(), QSizeF(frame.lettering.width(TextStyle::Subtitle, title, room) + 8, 16));
        if (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(plate); }))
            continue;
        taken.push_back(plate);
        frame.painter.fillRect(plate, mix(frame.theme.background, frame.theme.border, 0.35));
        frame.painter.setPen(frame.faded(frame.theme.text, frame.marks.isFaded(id)));
        frame.lettering.draw(frame.painter, TextStyle::Subtitle, title,
                             {plate.left() + 4, plate.top(), room, plate.height()});
    }
    frame.painter.restore();
}
} // namespace

void paintThumbnail(const Frame& frame)
{
    frame.painter.fillRect(frame.area, frame.theme.background);
    paintBlocks(frame, frame.scene.faceIndex.survey(frame.area, mostOutlined));
}

void paintScene(const Frame& frame)
{
    constexpr double badgeReach = 12;
    const Scene& scene = frame.scene;
    const std::vector<SpatialIndex::Cluster> clusters =
        scene.faceIndex.survey(frame.area.adjusted(-badgeReach, -badgeReach, badgeReach, badgeReach),
                               frame.hurried ? mostBlocks : SIZE_MAX, 3 / frame.zoom);
    std::vector<BoxId> faces;
    for (const SpatialIndex::Cluster& cluster : clusters)
        if (cluster.count == 1)
            faces.push_back(scene.faceIndex.entries()[cluster.first].id);
    std::ranges::sort(faces);
    const Detail detail = detailFor(frame, clusters.size());

    const std::vector<BoxId> frames = framesInSight(frame);
    paintGround(frame, frames, detail);
    for (const auto& [from, to] : frame.marks.unstubbed())
        paintLooseEdge(frame, exitOf(scene, from), entryOf(scene, to), frame.theme.selection);
    paintEdges(frame, detail >= Detail::Plain);
    if (frame.hurried && (frame.zoom < 0.16 || clusters.size() > mostOutlined))
        paintBlocks(frame, clusters);
    else
        for (const BoxId id : faces)
            paintFace(frame, id, detail);

    if (detail == Detail::Block)
        paintLandmarks(frame, frames);

    constexpr std::size_t mostBadged = 150;
    std::vector<BoxId> badged;
    for (const SpatialIndex::Cluster& cluster : clusters)
        if (const BoxId id = frame.marks.firstBadged(cluster); id != noBox)
            badged.push_back(id);
    std::ranges::copy_if(frames, std::back_inserter(badged),
                         [&](BoxId id) { return frame.marks.has(id, Badge::Selected); });
    for (const BoxId id : std::span(badged).first(frame.hurried ? std::min(badged.size(), mostBadged) : badged.size()))
        paintBadges(frame, id);
}
} // namespace graft
