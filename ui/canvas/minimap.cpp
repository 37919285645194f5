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
    connect(&camera, &Camera::moved, this, &Minimap::place);
    connect(&overlay, &Overlay::changed, this, [this] { m_thumbnail = {}; });
}

void Minimap::setWanted(bool wanted)
{
    m_isWanted = wanted;
    place();
}

void Minimap::place()
{
    constexpr int margin = 10;
    const ScenePtr& scene = m_workspace.picture.scene();
    const bool isNeeded = scene && !scene->boxes.empty() && !m_camera.viewport().area().contains(scene->bounds);
    setVisible(m_isWanted && isNeeded);
    if (!isNeeded)
        return;
    const QSize most(std::min(170, parentWidget()->width() / 4), std::min(220, parentWidget()->height() / 3));
    const QSize size = scene->bounds.size().scaled(most, Qt::KeepAspectRatio).toSize().expandedTo({44, 44});
    setGeometry(
        {QPoint(parentWidget()->width() - size.width() - margin, parentWidget()->height() - size.height() - margin),
         size});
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
