#include "layout/engine/scene_assembly.h"

#include "model/platform/two_cores.h"

#include <cassert>
#include <cmath>
#include <ranges>

// Each level was laid out from its own corner, with the flow running down. Going through the items in preorder meets a
// border before what it holds, so every corner is known when it is needed. A curve is its legs' waypoints end to end,
// smoothed into cubic segments. For a flow to the right, the finished scene is transposed.

namespace graft {
namespace {
/// Appends cubic segments through the waypoints: straight along the flow, an S across it, and a U between two points
/// side by side.
void appendCurve(std::span<const QPointF> waypoints, std::vector<QPointF>& points)
{
    points.push_back(waypoints.front());
    double heading = 1;
    bool wasStraight = false;
    for (const QPointF to : waypoints.subspan(1)) {
        const QPointF from = points.back();
        const QPointF step = to - from;
        const bool isStraight = std::abs(step.x()) < 0.01;
        if (isStraight && wasStraight) {
            // Lengthens the last segment, whose second control point lies on its end.
            points[points.size() - 2] = to;
            points.back() = to;
        } else if (isStraight) {
            points.insert(points.end(), {from, to, to});
        } else if (std::abs(step.y()) < 0.01) {
            const QPointF bulge(0, heading * std::min(28.0, 14 + std::abs(step.x()) / 8));
            points.insert(points.end(), {from + bulge, to + bulge, to});
            heading = -heading;
        } else {
            const QPointF half(0, step.y() / 2);
            points.insert(points.end(), {from + half, to - half, to});
        }
        wasStraight = isStraight;
    }
}

void addBoxes(const Plan& plan, std::span<const LevelGeometry> geometries, Scene& scene, std::vector<QPointF>& corners)
{
    const Hierarchy& hierarchy = *scene.hierarchy;
    scene.boxOfItem.assign(hierarchy.itemCount(), noBox);
    scene.boxes.reserve(std::ranges::count_if(std::views::iota(0, hierarchy.itemCount()),
                                              [&](ItemId id) { return plan.shownAs[id] == id; }));
    std::vector<int> childrenSeen(plan.levels.size());
    for (ItemId id = 1; id < hierarchy.itemCount(); ++id) {
        if (plan.shownAs[id] != id) {
            scene.boxOfItem[id] = scene.boxOfItem[plan.shownAs[id]];
            continue;
        }
        const ItemId parent = hierarchy.item(id).parent;
        const int level = plan.levelOf[parent];
        const int node = childrenSeen[level]++;
        assert(plan.levels[level].children[node] == id);
        scene.boxOfItem[id] = std::ssize(scene.boxes);
        scene.boxes.push_back({.rect = geometries[level].nodes[node].translated(corners[level]),
                               .item = id,
                               .parent = scene.boxOfItem[parent],
                               .depth = plan.levels[level].depth,
                               .open = plan.levelOf[id] >= 0,
                               .fallback = geometries[level].fallback[node],
                               .stubs = plan.stubs[id]});
        if (plan.levelOf[id] >= 0)
            corners[plan.levelOf[id]] = scene.boxes.back().rect.topLeft();
    }
}

/// One curve of each source bears its label, provided that they all carry the same tensor.
bool bearsLabel(const Plan& plan, std::size_t index)
{
    const PlannedCurve& first = plan.curves[index];
    for (; index < plan.curves.size() && plan.curves[index].source == first.source; ++index) {
        const PlannedCurve& other = plan.curves[index];
        for (const Edge& edge : std::span(plan.edges).subspan(other.firstEdge, other.edgeCount))
            if (edge.source != plan.edges[first.firstEdge].source)
                return false;
    }
    return true;
}

void addCurves(const Plan& plan, std::span<const LevelGeometry> geometries, std::span<const QPointF> corners,
               Scene& scene)
{
    constexpr std::size_t usualPoints = 12;
    scene.curves.reserve(plan.curves.size());
    scene.points.reserve(usualPoints * plan.curves.size());
    std::vector<QPointF> waypoints;
    std::optional<SourceKey> labelled;
    for (std::size_t index = 0; index < plan.curves.size(); ++index) {
        const PlannedCurve& planned = plan.curves[index];
        if (planned.legs.empty())
            continue;
        Curve curve{.from = scene.boxOfItem[planned.start],
                    .to = scene.boxOfItem[planned.finish],
                    .firstPoint = static_cast<int>(scene.points.size()),
                    .firstEdge = planned.firstEdge,
                    .edgeCount = planned.edgeCount,
                    .control = plan.edges[planned.firstEdge].source.isControl(),
                    .loops = planned.loops};
        waypoints.clear();
        for (const auto [level, leg] : planned.legs)
            for (const QPointF point : geometries[level].waypoints[leg])
                waypoints.push_back(point + corners[level]);
        appendCurve(waypoints, scene.points);
        curve.pointCount = std::ssize(scene.points) - curve.firstPoint;
        assert(curve.pointCount >= 4 && curve.pointCount % 3 == 1);
        if (!curve.control && planned.start == planned.from && labelled != planned.source) {
            labelled = planned.source;
            if (bearsLabel(plan, index))
                curve.labelRoom = geometries[planned.legs[0].level].labelRoom[planned.legs[0].leg];
        }
        scene.curves.push_back(curve);
    }
    if (scene.hierarchy->options().flow == Flow::Right)
        for (QPointF& point : scene.points)
            point = point.transposed();
    scene.indexCurves();
}

BoxId startingBox(const Plan& plan, const Scene& scene)
{
    constexpr double soon = 500;
    const auto startOf = [&](BoxId box) { return scene.boxes[box].rect.top(); };
    std::vector<bool> feeds(scene.boxes.size());
    for (const PlannedCurve& curve : plan.curves)
        if (!curve.legs.empty())
            feeds[scene.boxOfItem[curve.start]] = true;
    const auto isPlainer = [&](BoxId box, BoxId other) {
        const auto obscurity = [&](BoxId id) { return std::tuple(scene.itemOf(id).role, !feeds[id], startOf(id)); };
        return !scene.boxes[box].open && (other == noBox || obscurity(box) < obscurity(other));
    };
    BoxId earliest = noBox;
    for (BoxId box = 0; box < std::ssize(scene.boxes); ++box)
        if (isPlainer(box, earliest))
            earliest = box;
    const auto recordOf = [&](OpId op) -> const Op& { return scene.graph().op(op); };
    BoxId source = noBox;
    for (BoxId box = 0; box < std::ssize(scene.boxes); ++box)
        if (feeds[box] && startOf(box) < startOf(earliest) + soon && scene.itemOf(box).role == Role::Main &&
            isPlainer(box, source) &&
            std::ranges::any_of(scene.hierarchy->opsOf(scene.boxes[box].item), bringsData, recordOf))
            source = box;
    return source == noBox ? earliest : source;
}

void finishBoxes(const Plan& plan, Scene& scene)
{
    const Hierarchy& hierarchy = *scene.hierarchy;
    scene.standByCount = std::ranges::count_if(scene.boxes, &Box::fallback);
    scene.start = startingBox(plan, scene);
    const auto turned = [&](const QRectF& rect) {
        return hierarchy.options().flow == Flow::Down ? rect
                                                      : QRectF(rect.topLeft().transposed(), rect.size().transposed());
    };
    scene.bounds = turned(scene.bounds);
    for (Box& box : scene.boxes) {
        box.rect = turned(box.rect);
        box.category = categoryOf(hierarchy, box.item);
        if (box.parent == noBox && hierarchy.item(box.item).role == hierarchy.item(rootItem).role)
            scene.mainBounds |= box.rect;
    }
    scene.indexBoxes();
}
} // namespace

Scene assembleScene(HierarchyPtr hierarchy, Plan& plan, std::span<const LevelGeometry> geometries,
                    const Progress& progress)
{
    Scene scene;
    scene.hierarchy = std::move(hierarchy);
    scene.bounds = {{}, geometries[0].size};
    std::vector<QPointF> corners(plan.levels.size());
    addBoxes(plan, geometries, scene, corners);
    progress.throwIfCancelled();
    auto curves = beside(scene.boxes.size() >= manyOps, [&] { addCurves(plan, geometries, corners, scene); });
    finishBoxes(plan, scene);
    curves.get();
    scene.edges = std::move(plan.edges);
    return scene;
}
} // namespace graft
