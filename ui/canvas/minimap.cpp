#include "ui/canvas/minimap.h"

#include "ui/painting/scene_painter.h"

#include <QMouseEvent>

namespace graft {
namespace {
constexpr double mapInset = 5;
}

Minimap::Minimap(Workspace& workspace, Camera& camera, Overlay& overlay, QWidget* canvas)
    : QWidget(canvas)
    , m_workspace(workspace)
    , m_camera(camera)
    , m_overlay(overlay)
{
    setAccessibleName("Minimap");
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_NoMousePropagation);
    hide();
    m_rest.setSingleShot(true);
    m_rest.setInterval(1200);
    connect(&m_rest, &QTimer::timeout, this, &Minimap::place);
    connect(&camera, &Camera::moved, this, [this] {
        m_rest.start();
        place();
    });
    connect(&overlay, &Overlay::changed, this, [this] { m_thumbnail = {}; });
    // Queued, so that the marks are worked out once, when all has settled.
    connect(&workspace.focus, &Focus::selectionChanged, this, &Minimap::place, Qt::QueuedConnection);
}

void Minimap::setWanted(bool wanted)
{
    m_isWanted = wanted;
    place();
}

void Minimap::place()
{
    constexpr int margin = 10;
    constexpr std::size_t mostLookedAt = 200;
    const ScenePtr& scene = m_workspace.picture.scene();
    if (!m_isWanted || !scene || scene->boxes.empty() || m_camera.viewport().area().contains(scene->mainBounds)) {
        hide();
        return;
    }
    const QSize most(std::min(170, parentWidget()->width() / 4), std::min(220, parentWidget()->height() / 3));
    const QRect place({}, scene->bounds.size().scaled(most, Qt::KeepAspectRatio).toSize().expandedTo({44, 44}));
    const QRect room = parentWidget()->rect().adjusted(margin, margin, -margin, -margin);
    // It stays under the pointer while it is being dragged in.
    if (isVisible() && underMouse()) {
        m_rest.start();
        return;
    }
    const auto cardsUnder = [&](const QRect& corner) {
        return scene->faceIndex.survey(m_camera.viewport().transform().inverted().mapRect(QRectF(corner)),
                                       mostLookedAt);
    };
    const QRect right = place.translated(room.bottomRight() - place.bottomRight());
    const std::array corners{right, right.translated(0, room.top() - right.top()), place.translated(room.topLeft())};
    const auto* const free =
        std::ranges::find_if(corners, [&](const QRect& corner) { return cardsUnder(corner).empty(); });
    const auto isSelected = [&](const SpatialIndex::Cluster& cluster) {
        return m_overlay.marks().has(scene->faceIndex.entries()[cluster.first].id, Badge::Selected);
    };
    if (const auto* const own = std::ranges::find(corners, geometry());
        m_rest.isActive() && isVisible() && own != corners.end() && std::ranges::none_of(cardsUnder(*own), isSelected))
        return;
    setGeometry(free == corners.end() ? right : *free);
    setVisible(free != corners.end() || (m_rest.isActive() && std::ranges::none_of(cardsUnder(right), isSelected)));
}

QTransform Minimap::sceneToMap() const
{
    const QRectF bounds = m_workspace.picture.scene()->bounds;
    return {(width() - 2 * mapInset) / bounds.width(),   0,        0,
            (height() - 2 * mapInset) / bounds.height(), mapInset, mapInset};
}

void Minimap::paintEvent(QPaintEvent* /*event*/)
{
    const ScenePtr& scene = m_workspace.picture.scene();
    if (!scene || scene->boxes.empty())
        return;
    const Theme theme = Theme::from(palette());
    const QTransform toMap = sceneToMap();
    if (m_thumbnail.size() != size() * devicePixelRatioF()) {
        m_thumbnail = QPixmap(size() * devicePixelRatioF());
        m_thumbnail.setDevicePixelRatio(devicePixelRatioF());
        QPainter painter(&m_thumbnail);
        painter.setTransform(toMap);
        paintThumbnail({painter, *scene, m_overlay.marks(), theme, m_lettering,
                        toMap.inverted().mapRect(QRectF(rect())), std::min(toMap.m11(), toMap.m22())});
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_thumbnail);
    const QRectF inner = QRectF(rect()).adjusted(0, 0, -1, -1);
    painter.setPen(theme.border);
    painter.drawRect(inner);
    const QRectF seen = toMap.mapRect(m_camera.viewport().area());
    painter.setPen(theme.selection);
    painter.setBrush(QColor(theme.selection.red(), theme.selection.green(), theme.selection.blue(), 36));
    painter.drawRect(seen.adjusted(-1, -1, 1, 1) & inner);
}

void Minimap::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event)
{
    if (m_workspace.picture.scene() && event->buttons().testFlag(Qt::LeftButton))
        m_camera.lookAt(sceneToMap().inverted().map(event->position()), m_camera.viewport().zoom);
}

void Minimap::changeEvent(QEvent* /*event*/)
{
    m_thumbnail = {};
}
} // namespace graft
