#include "layout/scene/scene.h"

#include <QLineF>

namespace graft {
namespace {
QPointF pointOnCubic(std::span<const QPointF> segment, double t)
{
    const double s = 1 - t;
    return s * s * s * segment[0] + 3 * s * s * t * segment[1] + 3 * s * t * t * segment[2] + t * t * t * segment[3];
}

double distanceToChord(QPointF point, QPointF a, QPointF b)
{
    const double squaredLength = QPointF::dotProduct(b - a, b - a);
    const double along = squaredLength == 0 ? 0 : QPointF::dotProduct(point - a, b - a) / squaredLength;
    return QLineF(point, a + std::clamp(along, 0.0, 1.0) * (b - a)).length();
}
} // namespace

void Scene::indexCurves()
{
    std::vector<SpatialIndex::Entry> entries;
    entries.reserve(curves.size());
    for (const Curve& curve : curves) {
        const auto [left, right] = std::ranges::minmax(pointsOf(curve), {}, &QPointF::x);
        const auto [top, bottom] = std::ranges::minmax(pointsOf(curve), {}, &QPointF::y);
        entries.push_back(
            {{QPointF(left.x(), top.y()), QPointF(right.x(), bottom.y())}, static_cast<int>(entries.size())});
    }
    curveIndex = SpatialIndex(std::move(entries));
}

void Scene::indexBoxes()
{
    std::vector<SpatialIndex::Entry> borders;
    std::vector<SpatialIndex::Entry> faces;
    for (BoxId id = 0; id < std::ssize(boxes); ++id)
        (boxes[id].open ? borders : faces).push_back({boxes[id].rect, id});
    borderIndex = SpatialIndex(std::move(borders));
    faceIndex = SpatialIndex(std::move(faces));
}

BoxId Scene::boxOf(OpId op) const
{
    const ItemId card = hierarchy->cardOf(op);
    return card == noItem ? noBox : boxOfItem[card];
}

BoxId Scene::boxAt(QPointF point) const
{
    for (const SpatialIndex* index : {&faceIndex, &borderIndex})
        if (const std::vector<int> found = index->find({point, point}); !found.empty())
            return found.back();
    return noBox;
}

std::optional<int> Scene::curveAt(QPointF point, double reach) const
{
    constexpr int chords = 12;
    std::optional<int> nearest;
    for (const int index : curveIndex.find({point - QPointF(reach, reach), QSizeF(2 * reach, 2 * reach)})) {
        for (auto points = pointsOf(curves[index]); points.size() > 1; points = points.subspan(3)) {
            for (int chord = 0; chord < chords; ++chord) {
                const double distance = distanceToChord(point, pointOnCubic(points, 1.0 * chord / chords),
                                                        pointOnCubic(points, (chord + 1.0) / chords));
                if (distance < reach) {
                    reach = distance;
                    nearest = index;
                }
            }
        }
    }
    return nearest;
}

QRectF rowRect(const QRectF& box, const Face& face, int row)
{
    const double top = face::titleHeight + (face.subtitle.empty() ? 0 : face::subtitleHeight) + row * face::rowHeight;
    return {box.left(), box.top() + top, box.width(), face::rowHeight};
}
} // namespace graft
