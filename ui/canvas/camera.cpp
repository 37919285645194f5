#include "ui/canvas/camera.h"

#include "ui/canvas/overlay.h"
#include "ui/painting/curve_painter.h"

namespace graft {
namespace {
constexpr double comfortableZoom = 0.8;
constexpr double closestZoom = 4;

QRectF unitedBoxes(const Scene& scene, std::span<const BoxId> boxes)
{
    QRectF all;
    for (const BoxId box : boxes)
        all |= scene.boxes[box].rect;
    return all;
}

/// False after an edit that has taken away, or brought back, most of the picture: no place in it is then worth keeping.
bool isMuchTheSame(const Scene& before, const Scene& after)
{
    const ViewOptions& was = before.hierarchy->options();
    const ViewOptions& is = after.hierarchy->options();
    const auto [fewer, more] =
        std::minmax({before.hierarchy->item(rootItem).dataOps, after.hierarchy->item(rootItem).dataOps});
    constexpr int fewOps = 8;
    return was.flow == is.flow && was.columns == is.columns &&
           (is.only || more - fewer < fewOps || 3 * fewer > 2 * more);
}

/// The card or closed scope nearest to the middle of the area, on the main path if possible; or noBox if none is in it.
BoxId middlemostBox(const Scene& scene, const QRectF& area)
{
    const std::vector<SpatialIndex::Cluster> clusters = scene.faceIndex.survey(area, 2000);
    const auto nearest = std::ranges::min_element(clusters, {}, [&](const SpatialIndex::Cluster& cluster) {
        return std::pair(scene.itemOf(scene.faceIndex.entries()[cluster.first].id).role,
                         (cluster.rect.center() - area.center()).manhattanLength());
    });
    return nearest == clusters.end() ? noBox : scene.faceIndex.entries()[nearest->first].id;
}
} // namespace

Camera::Camera(Workspace& workspace) : m_workspace(workspace)
{
    connect(&workspace.document, &Document::opened, this, [this] {
        m_lastViews.clear();
        m_behind = m_ahead = {};
    });
    connect(&workspace.picture, &Picture::sceneChanged, this, &Camera::followScene);
    connect(&workspace.picture, &Picture::cancelled, this, [this] { m_isRevealing = false; });
    connect(&workspace.focus, &Focus::selectionChanged, this, [this] { m_keepsCentre = false; });
    connect(&workspace.focus, &Focus::aboutToJump, this, &Camera::rememberPlace);
    connect(&workspace.focus, &Focus::revealRequested, this, [this](bool centred) {
        m_centresRevealed = centred;
        reveal();
    });
}

void Camera::resize(QSizeF size, QPointF shift)
{
    const QPointF corner = m_viewport.toScene(shift);
    m_viewport.size = size;
    if (m_isAtBeginning && m_workspace.picture.scene())
        showBeginning();
    else if (m_workspace.picture.scene() && !m_keepsCentre)
        m_viewport.pin(corner, {});
    Q_EMIT moved();
}

void Camera::panBy(QPointF pixels)
{
    m_viewport.centre -= pixels / m_viewport.zoom;
    settle();
}

void Camera::zoomAt(QPointF widgetPoint, double factor)
{
    const ScenePtr& scene = m_workspace.picture.scene();
    if (!scene)
        return;
    const QPointF under = m_viewport.toScene(widgetPoint);
    const double furthest = std::min({m_viewport.zoomToFit(scene->bounds) / 2, m_viewport.zoom, 0.5});
    m_viewport.zoom = std::clamp(m_viewport.zoom * factor, furthest, closestZoom);
    m_viewport.pin(under, widgetPoint);
    settle();
}

void Camera::lookAt(QPointF centre, double zoom)
{
    m_viewport.centre = centre;
    m_viewport.zoom = std::clamp(zoom, 1e-9, closestZoom);
    m_lastViews[m_workspace.focus.function()] = m_viewport;
    settle();
}

void Camera::resumeAt(QPointF centre, double zoom)
{
    lookAt(centre, zoom);
    m_keepsCentre = true;
}

void Camera::uncover(const QRectF& covered)
{
    constexpr double margin = 24;
    constexpr double furthest = 0.3;
    constexpr std::size_t mostOps = 500;
    const ScenePtr& scene = m_workspace.picture.scene();
    if (!scene)
        return;
    const std::vector<BoxId> selected = boxesOf(*scene, m_workspace.focus.selection());
    const std::vector<OpId>& changed = m_workspace.walk.result().listed;
    std::vector<BoxId> edited = selected;
    if (!m_workspace.walk.spotlightTitle().isEmpty() && changed.size() <= mostOps)
        std::ranges::copy(boxesOf(*scene, {changed}), std::back_inserter(edited));
    const auto isCovered = [&](BoxId box) {
        return m_viewport.transform().mapRect(scene->boxes[box].rect).intersects(covered);
    };
    const QSizeF whole = m_viewport.size;
    const std::array<QSizeF, 2> free{QSizeF(std::min(whole.width(), covered.left() - margin), whole.height()),
                                     QSizeF(whole.width(), std::min(whole.height(), covered.top() - margin))};
    for (const std::vector<BoxId>& boxes : {edited, selected}) {
        if (std::ranges::none_of(boxes, isCovered))
            return;
        const QRectF target = unitedBoxes(*scene, boxes);
        // Each free part starts at the widget's corner, and is treated as a widget of its own.
        std::array<Viewport, 2> views;
        std::ranges::transform(free, views.begin(), [&](QSizeF size) {
            Viewport part{m_viewport.toScene({size.width() / 2, size.height() / 2}), m_viewport.zoom, size};
            part.zoom = std::min(part.zoom, part.zoomToFit(target));
            part.ensureVisible(target);
            Viewport view{{}, part.zoom, whole};
            view.pin(part.area().topLeft(), {});
            return view;
        });
        const Viewport best = std::ranges::min(views, {}, [&](const Viewport& view) {
            return std::pair(-view.zoom, (view.centre - m_viewport.centre).manhattanLength());
        });
        if (best.zoom >= std::min(furthest, m_viewport.zoom / 2)) {
            m_viewport = best;
            settle();
            return;
        }
    }
}

void Camera::fitAll()
{
    if (const ScenePtr& scene = m_workspace.picture.scene())
        m_viewport.fit(scene->bounds);
    settle();
}

void Camera::fitSelection()
{
    const ScenePtr& scene = m_workspace.picture.scene();
    const Selection& selection = m_workspace.focus.selection();
    const auto boxes =
        !scene ? std::vector<BoxId>()
               : boxesOf(*scene, selection.isEmpty() ? Selection{m_workspace.walk.result().listed} : selection);
    if (boxes.empty())
        return;
    rememberPlace();
    m_viewport.fit(unitedBoxes(*scene, boxes));
    settle();
}

void Camera::ensureVisible(BoxId box)
{
    m_viewport.ensureVisible(m_workspace.picture.scene()->boxes[box].rect);
    settle();
}

void Camera::holdInPlace(BoxId box)
{
    m_held = box;
}

void Camera::rememberPlace()
{
    constexpr std::size_t mostPlaces = 100;
    if (m_isTravelling || !m_workspace.picture.scene())
        return;
    m_behind.push_back({m_workspace.focus.path(), m_viewport});
    if (m_behind.size() > mostPlaces)
        m_behind.erase(m_behind.begin());
    m_ahead.clear();
}

void Camera::go(Direction direction)
{
    if (!canGo(direction))
        return;
    std::vector<Place>& from = direction == Direction::Backward ? m_behind : m_ahead;
    (direction == Direction::Backward ? m_ahead : m_behind).push_back({m_workspace.focus.path(), m_viewport});
    const Place place = from.back();
    from.pop_back();
    m_isTravelling = true;
    m_workspace.focus.showPath(place.path);
    m_isTravelling = false;
    lookAt(place.viewport.centre, place.viewport.zoom);
}

void Camera::followScene(const ScenePtr& previous)
{
    const ScenePtr& scene = m_workspace.picture.scene();
    const auto last = m_lastViews.find(m_workspace.focus.function());
    if (!scene)
        Q_EMIT moved();
    else if (previous && isMuchTheSame(*previous, *scene))
        keepPlace(*previous);
    else if (!previous && last != m_lastViews.end() && !m_workspace.picture.showsOnlyWalk())
        resumeAt(last->second.centre, last->second.zoom);
    else
        showBeginning();
    m_held = noBox;
    if (scene && m_isRevealing)
        reveal();
}

void Camera::showBeginning()
{
    const Scene& scene = *m_workspace.picture.scene();
    m_viewport.fit(scene.bounds);
    // Side work may lie out of sight, if the model is then easier to read.
    if (m_viewport.zoom < comfortableZoom && m_viewport.zoomToFit(scene.mainBounds) > 1.08 * m_viewport.zoom) {
        m_viewport.zoom = std::min(m_viewport.zoomToFit(scene.mainBounds), comfortableZoom);
        m_viewport.centre = scene.mainBounds.center();
        m_viewport.ensureVisible(scene.bounds);
        m_viewport.ensureVisible(scene.mainBounds);
    }
    if (m_viewport.zoom < 0.3 && scene.start != noBox) {
        // The whole would be unreadable, so start at its beginning, with as much in sight as can be.
        m_viewport.zoom = 0.9;
        const QRectF start = scene.boxes[scene.start].rect;
        const QSizeF half = m_viewport.area().size() / 2 - QSizeF(28, 28);
        const auto within = [](double wanted, double low, double high) {
            return low > high ? (low + high) / 2 : std::clamp(wanted, low, high);
        };
        const bool runsDown = scene.hierarchy->options().flow == Flow::Down;
        const QPointF wanted = runsDown ? QPointF(start.center().x(), start.top() + half.height())
                                        : QPointF(start.left() + half.width(), start.center().y());
        m_viewport.centre = {within(wanted.x(), half.width(), scene.bounds.right() - half.width()),
                             within(wanted.y(), half.height(), scene.bounds.bottom() - half.height())};
    }
    settle();
    m_isAtBeginning = true;
}

void Camera::keepPlace(const Scene& previous)
{
    const Scene& scene = *m_workspace.picture.scene();
    const QRectF area = m_viewport.area();
    std::vector<BoxId> candidates = boxesOf(previous, m_workspace.focus.selection());
    std::erase_if(candidates, [&](BoxId box) { return !area.contains(entryOf(previous, box)); });
    candidates.insert(candidates.begin(), m_held);
    candidates.push_back(middlemostBox(previous, area));
    if (m_viewport.zoom > 0.1)
        std::ranges::copy(previous.faceIndex.find(area), std::back_inserter(candidates));
    for (const BoxId before : candidates) {
        const OpId op = before == noBox ? noOp : previous.hierarchy->opsOf(previous.boxes[before].item)[0];
        if (scene.boxOf(op) == noBox)
            continue;
        const ItemId same = itemAround(*scene.hierarchy, op, previous.hierarchy->key(previous.boxes[before].item));
        const BoxId after = same == noItem ? scene.boxOf(op) : scene.boxOfItem[same];
        m_viewport.pin(entryOf(scene, after), m_viewport.toWidget(entryOf(previous, before)));
        if (!m_viewport.area().intersects(scene.boxes[after].rect))
            m_viewport.ensureVisible(scene.boxes[after].rect);
        if (middlemostBox(scene, m_viewport.area()) == noBox)
            m_viewport.ensureVisible(scene.boxes[scene.boxOf(op)].rect);
        settle();
        return;
    }
    showBeginning();
}

void Camera::reveal()
{
    constexpr std::size_t mostOpened = 50;
    Picture& picture = m_workspace.picture;
    const Selection& selection = m_workspace.focus.selection();
    std::vector<OpId> ops(selection.ops.begin(), selection.ops.begin() + std::min(mostOpened, selection.ops.size()));
    if (ops.empty() && !selection.edges.empty())
        ops = {selection.edges[0].source.op, selection.edges[0].consumer};
    if (picture.isUpToDate() && !ops.empty() && picture.scene()->boxOf(ops[0]) == noBox)
        picture.showOnlyWalk(false);
    if (picture.isUpToDate() && m_centresRevealed)
        picture.changeExpansion([&](Expansion& expansion, const Hierarchy& hierarchy) {
            for (const OpId op : ops) {
                const ItemId group = selection.group.empty() ? noItem : itemAround(hierarchy, op, selection.group);
                if (const ItemId item = selection.group.empty() ? hierarchy.cardOf(op) : group; item != noItem)
                    expansion.reveal(hierarchy, item);
            }
        });
    m_isRevealing = !picture.isUpToDate();
    const std::vector<BoxId> boxes = m_isRevealing ? std::vector<BoxId>() : boxesOf(*picture.scene(), selection);
    if (boxes.empty())
        return;
    QRectF target = unitedBoxes(*picture.scene(), boxes);
    if (!m_centresRevealed && m_viewport.area().contains(target))
        return;
    m_viewport.zoom = std::max(m_viewport.zoom, m_centresRevealed ? comfortableZoom : readableZoom);
    if (m_viewport.zoomToFit(target) < m_viewport.zoom)
        target = {entryOf(*picture.scene(), boxes[0]), QSizeF()};
    m_viewport.centre = target.center();
    settle();
}

void Camera::settle()
{
    m_isAtBeginning = m_keepsCentre = false;
    if (const ScenePtr& scene = m_workspace.picture.scene()) {
        // Some of the picture always stays in sight.
        const QSizeF slack = m_viewport.area().size() * 0.45;
        m_viewport.centre = {
            std::clamp(m_viewport.centre.x(), -slack.width(), scene->bounds.right() + slack.width()),
            std::clamp(m_viewport.centre.y(), -slack.height(), scene->bounds.bottom() + slack.height())};
        if (!scene->hierarchy->options().only)
            m_lastViews[m_workspace.focus.function()] = m_viewport;
    }
    Q_EMIT moved();
}
} // namespace graft
