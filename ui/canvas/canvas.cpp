#include "ui/canvas/canvas.h"

#include "ui/canvas/canvas_input.h"
#include "ui/canvas/minimap.h"
#include "ui/painting/scene_painter.h"

namespace graft {
namespace {
void paintLegend(const PaintContext& context, std::span<const LegendEntry> legend, const QRectF& widget)
{
    constexpr double lineHeight = 18;
    constexpr double room = 320;
    double width = 0;
    for (const LegendEntry& entry : legend)
        width = std::max(width, context.lettering.width(TextStyle::Subtitle, entry.text, room));
    const QRectF plate(10, widget.bottom() - 22 - legend.size() * lineHeight, width + 36,
                       legend.size() * lineHeight + 12);
    context.painter.setPen(context.theme.border);
    context.painter.setBrush(context.theme.card);
    context.painter.drawRect(plate);
    context.painter.setPen(context.theme.text);
    QRectF line(plate.left() + 26, plate.top() + 6, room, lineHeight);
    for (const LegendEntry& entry : legend) {
        context.painter.fillRect(QRectF(plate.left() + 8, line.top() + 3, 12, 12), entry.colour);
        context.lettering.draw(context.painter, TextStyle::Subtitle, entry.text, line);
        line.translate(0, lineHeight);
    }
}
} // namespace

Canvas::Canvas(Workspace& workspace, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_overlay(workspace)
    , m_camera(workspace)
    , m_input(new CanvasInput(workspace, m_camera, this))
    , m_minimap(new Minimap(workspace, m_camera, m_overlay, this))
{
    setObjectName("canvas");
    setAccessibleName("Graph");
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setMinimumSize(320, 200);
    m_lateUpdate.setSingleShot(true);
    m_lateUpdate.setInterval(100);
    connect(&m_lateUpdate, &QTimer::timeout, this, qOverload<>(&QWidget::update));
    connect(&m_overlay, &Overlay::changed, this, &Canvas::followOverlay);
    connect(&workspace.focus, &Focus::covered, this,
            [this](const QRect& screen) { m_camera.uncover(QRect(mapFromGlobal(screen.topLeft()), screen.size())); });
    connect(&m_camera, &Camera::moved, this, qOverload<>(&QWidget::update));
}

std::vector<QRect> Canvas::selectedPlaces(const QWidget& ancestor) const
{
    constexpr std::size_t mostBoxes = 200;
    const ScenePtr& scene = m_workspace.picture.scene();
    std::vector<QRect> places;
    for (const BoxId box : scene ? boxesOf(*scene, m_workspace.focus.selection()) : std::vector<BoxId>()) {
        const QRectF place = m_camera.viewport().transform().mapRect(scene->boxes[box].rect) & QRectF(rect());
        if (!place.isEmpty() && places.size() < mostBoxes)
            places.push_back(place.toAlignedRect().translated(mapTo(&ancestor, QPoint())));
    }
    return places;
}

// After an edit the new picture mostly comes at once, and painting the old one again would only hold it up.
void Canvas::followOverlay()
{
    if (!m_workspace.picture.lagsBehind()) {
        m_lateUpdate.stop();
        update();
    } else if (!m_lateUpdate.isActive()) {
        m_lateUpdate.start();
    }
}

void Canvas::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const Theme theme = Theme::from(palette());
    const ScenePtr& scene = m_workspace.picture.scene();
    if (!scene || scene->boxes.empty()) {
        painter.fillRect(rect(), theme.background);
        painter.setPen(theme.faintText);
        if (scene)
            painter.drawText(rect(), Qt::AlignCenter,
                             m_workspace.picture.showsOnlyWalk() ? "The walk is empty." : "This graph has no ops.");
        else if (m_workspace.picture.isGivenUp())
            painter.drawText(rect(), Qt::AlignCenter,
                             "The layout did not finish.\nClick here, or press Enter, to try again.");
        return;
    }
    const Viewport& viewport = m_camera.viewport();
    const double pixel = 1 / viewport.zoom;
    const PaintContext context{painter,      *scene,      m_overlay.marks(),
                               theme,        m_lettering, viewport.area().adjusted(-pixel, -pixel, pixel, pixel),
                               viewport.zoom};
    painter.setTransform(viewport.transform());
    paintScene(context);
    m_input->paintGesture(context);
    painter.resetTransform();
    painter.setRenderHint(QPainter::Antialiasing, false);
    if (!m_overlay.legend().empty())
        paintLegend(context, m_overlay.legend(), rect());
}

void Canvas::resizeEvent(QResizeEvent* /*event*/)
{
    const QPoint corner = mapTo(window(), QPoint());
    const QPoint shift = corner - m_corner.value_or(corner);
    m_corner = corner;
    m_camera.resize(size(), shift);
}
} // namespace graft
