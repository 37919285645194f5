#include "ui/canvas/canvas_input.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "ui/canvas/overlay.h"
#include "ui/document/descriptions.h"
#include "ui/painting/curve_painter.h"
#include "ui/widgets/keys.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>
#include <QWidget>

namespace graft {
CanvasInput::CanvasInput(Workspace& workspace, Camera& camera, QWidget* canvas)
    : QObject(canvas)
    , m_workspace(workspace)
    , m_camera(camera)
    , m_canvas(canvas)
{
    canvas->installEventFilter(this);
    connect(&workspace.picture, &Picture::sceneChanged, this, [this] {
        m_hovered = noBox;
        m_drag = m_drag == Drag::Edge ? Drag::None : m_drag;
    });
}

bool CanvasInput::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (!event->isInputEvent() && event->type() != QEvent::ToolTip)
        return false;
    if (m_workspace.picture.isGivenUp() && (pressesEnter(*event) || event->type() == QEvent::MouseButtonPress)) {
        m_workspace.picture.layOutAgain();
        m_canvas->update();
    }
    if (!m_workspace.picture.scene())
        return false;
    switch (event->type()) {
    case QEvent::MouseButtonPress: press(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseMove: move(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonRelease: release(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonDblClick:
        if (const auto* mouse = static_cast<QMouseEvent*>(event); mouse->button() == Qt::LeftButton)
            doubleClick(mouse->position());
        return true;
    case QEvent::Wheel: wheel(*static_cast<QWheelEvent*>(event)); return true;
    case QEvent::KeyPress: return key(*static_cast<QKeyEvent*>(event));
    case QEvent::NativeGesture:
        if (const auto* pinch = static_cast<QNativeGestureEvent*>(event); pinch->gestureType() == Qt::ZoomNativeGesture)
            m_camera.zoomAt(pinch->position(), 1 + pinch->value());
        return true;
    case QEvent::ContextMenu: {
        const auto* menu = static_cast<QContextMenuEvent*>(event);
        openMenu(menu->pos(), menu->reason() == QContextMenuEvent::Mouse);
        return true;
    }
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        const std::string text =
            handleUnder(help->pos())
                ? cat("Drag to an op to make it read ", tensorName(scene().graph(), handleUnder(help->pos())->tensor),
                      ", or to a free place to add one")
                : hitUnder(help->pos()).description(scene(), *m_workspace.analysis.shapes(), lastFigures());
        QToolTip::showText(help->globalPos(), plainTip(toQt(text)), m_canvas,
                           {help->pos() - QPoint(6, 6), QSize(12, 12)});
        return true;
    }
    default: return false;
    }
}

const std::map<Tensor, Figures>* CanvasInput::lastFigures() const
{
    const std::shared_ptr<const RunNumbers>& numbers = m_workspace.run.numbers();
    return numbers ? &numbers->in(m_workspace.focus.function()).figures : nullptr;
}

Hit CanvasInput::hitUnder(QPointF widgetPoint) const
{
    return hitAt(scene(), m_camera.viewport().toScene(widgetPoint), m_camera.viewport().zoom);
}

std::optional<OutputHandle> CanvasInput::handleUnder(QPointF widgetPoint) const
{
    for (const OutputHandle& handle : handlesOf(scene(), m_hovered))
        if (QLineF(m_camera.viewport().toScene(widgetPoint), handle.position).length() <= 6)
            return handle;
    return std::nullopt;
}

OpId CanvasInput::opUnder(QPointF widgetPoint) const
{
    const BoxId box = scene().boxAt(m_camera.viewport().toScene(widgetPoint));
    return box == noBox || scene().itemOf(box).op == m_draggedHandle.tensor.op ? noOp : scene().itemOf(box).op;
}

QPoint CanvasInput::globalPlaceOf(BoxId box) const
{
    const QPoint place =
        box == noBox ? QPoint(-1, -1) : m_camera.viewport().toWidget(scene().boxes[box].rect.center()).toPoint();
    return m_canvas->mapToGlobal(m_canvas->rect().contains(place) ? place : m_canvas->rect().center());
}

void CanvasInput::press(const QMouseEvent& event)
{
    m_pressed = m_pointer = event.position();
    const std::optional<OutputHandle> handle = handleUnder(m_pressed);
    if (event.button() == Qt::BackButton || event.button() == Qt::ForwardButton) {
        m_camera.go(event.button() == Qt::BackButton ? Direction::Backward : Direction::Forward);
    } else if (event.button() == Qt::LeftButton && handle) {
        m_draggedHandle = *handle;
        m_drag = Drag::Edge;
    } else if (event.button() != Qt::RightButton) {
        m_drag = event.button() == Qt::LeftButton ? Drag::Undecided : Drag::Pan;
    }
}

void CanvasInput::move(const QMouseEvent& event)
{
    if (m_drag == Drag::Undecided) {
        if ((event.position() - m_pressed).manhattanLength() < QApplication::startDragDistance())
            return;
        m_drag = event.modifiers().testFlag(Qt::ShiftModifier) ? Drag::Band : Drag::Pan;
    }
    const QPointF step = event.position() - m_pointer;
    m_pointer = event.position();
    if (m_drag == Drag::Pan) {
        m_canvas->setCursor(Qt::ClosedHandCursor);
        m_camera.panBy(step);
    } else if (m_drag != Drag::None) {
        if (m_drag == Drag::Edge)
            explainDraggedEdge(event);
        m_canvas->update();
    } else {
        const bool onHandle = handleUnder(m_pointer).has_value();
        const bool isClose = m_camera.viewport().zoom >= readableZoom;
        const BoxId box = onHandle  ? m_hovered
                          : isClose ? scene().boxAt(m_camera.viewport().toScene(m_pointer))
                                    : noBox;
        m_canvas->setCursor(onHandle ? Qt::CrossCursor : Qt::ArrowCursor);
        if (m_hovered != box) {
            m_hovered = box;
            m_canvas->update();
        }
    }
}

void CanvasInput::explainDraggedEdge(const QMouseEvent& event) const
{
    const Graph& graph = scene().graph();
    const OpId target = opUnder(event.position());
    std::vector<std::string> reasons;
    const int slotCount = target == noOp ? 0 : std::ssize(graph.op(target).dataInputs());
    for (int slot = 0; slot < slotCount; ++slot)
        if (const std::string reason = misfit(graph, target, slot, m_draggedHandle.tensor); !reason.empty())
            reasons.push_back(cat(inputName(graph.op(target), slot), ' ', reason));
    const bool isRefused = target != noOp && std::ssize(reasons) == slotCount;
    m_canvas->setCursor(isRefused ? Qt::ForbiddenCursor : Qt::CrossCursor);
    const std::string why = !isRefused ? "" : reasons.empty() ? "It has no data inputs." : listSome(reasons, 3);
    QToolTip::showText(event.globalPosition().toPoint(), plainTip(toQt(why)), m_canvas);
}

void CanvasInput::release(const QMouseEvent& event)
{
    const Drag drag = std::exchange(m_drag, Drag::None);
    const Viewport& viewport = m_camera.viewport();
    m_canvas->unsetCursor();
    m_canvas->update();
    if (drag == Drag::Undecided) {
        click(event);
    } else if (drag == Drag::Edge && opUnder(event.position()) != noOp) {
        Q_EMIT edgeDropped(m_draggedHandle.tensor, opUnder(event.position()), event.globalPosition().toPoint());
    } else if (drag == Drag::Edge) {
        const BoxId box = scene().boxAt(viewport.toScene(event.position()));
        const bool hasMoved = (event.position() - m_pressed).manhattanLength() >= QApplication::startDragDistance();
        if (hasMoved && (box == noBox || scene().boxes[box].open) && m_canvas->rect().contains(event.pos()))
            Q_EMIT edgeDroppedOnNothing(m_draggedHandle.tensor);
    } else if (drag == Drag::Band) {
        Selection selection;
        for (const BoxId box : scene().faceIndex.find(
                 QRectF(viewport.toScene(m_pressed), viewport.toScene(event.position())).normalized()))
            std::ranges::copy(scene().hierarchy->opsOf(scene().boxes[box].item), std::back_inserter(selection.ops));
        m_workspace.focus.select(std::move(selection));
    }
}

void CanvasInput::click(const QMouseEvent& event)
{
    const Hit hit = hitUnder(event.position());
    Selection selection = hit.selection(scene());
    if (event.modifiers() & (Qt::ControlModifier | Qt::ShiftModifier)) {
        std::vector<OpId> ops = m_workspace.focus.selection().ops;
        const OpSet clicked(selection.ops);
        if (std::erase_if(ops, [&](OpId op) { return clicked.contains(op); }) == 0)
            ops.insert(ops.end(), selection.ops.begin(), selection.ops.end());
        selection = {ops};
    }
    m_workspace.focus.select(std::move(selection));
    if (hit.onFold)
        activate(hit.box);
}

void CanvasInput::doubleClick(QPointF position)
{
    const Hit hit = hitUnder(position);
    if (hit.curve)
        Q_EMIT edgeActivated(scene().edgesOf(scene().curves[*hit.curve])[0].source);
    else if (hit.row && hit.row->kind == RowKind::Parameter)
        Q_EMIT opActivated(hit.row->op, m_canvas->mapToGlobal(position.toPoint()));
    else if (hit.row && scene().itemOf(hit.box).kind == ItemKind::Card)
        m_workspace.focus.goTo({{hit.row->op}});
    else if (hit.box != noBox && !hit.onFold)
        activate(hit.box);
}

void CanvasInput::activate(BoxId box)
{
    if (scene().itemOf(box).kind == ItemKind::Card)
        Q_EMIT opActivated(scene().itemOf(box).op, globalPlaceOf(box));
    else
        setOpen(box, !scene().boxes[box].open, false);
}

void CanvasInput::setOpen(BoxId box, bool open, bool withSubtree)
{
    m_camera.holdInPlace(box);
    m_workspace.picture.changeExpansion([&](Expansion& expansion, const Hierarchy& hierarchy) {
        if (withSubtree)
            expansion.setSubtreeOpen(hierarchy, scene().boxes[box].item, open);
        else
            expansion.setOpen(hierarchy, scene().boxes[box].item, open);
    });
}

void CanvasInput::wheel(const QWheelEvent& event)
{
    // Two fingers on a touchpad pan, as does the wheel with Shift.
    const bool isTouchpad = event.deviceType() == QInputDevice::DeviceType::TouchPad && !event.pixelDelta().isNull();
    if (isTouchpad && !event.modifiers().testFlag(Qt::ControlModifier))
        m_camera.panBy(event.pixelDelta());
    else if (event.modifiers().testFlag(Qt::ShiftModifier) || event.angleDelta().y() == 0)
        m_camera.panBy(event.angleDelta());
    else
        m_camera.zoomAt(event.position(), std::pow(1.2, event.angleDelta().y() / 120.0));
}

bool CanvasInput::key(const QKeyEvent& event)
{
    static const std::map<int, QPointF> directions{{Qt::Key_Left, {-1, 0}},   {Qt::Key_Right, {1, 0}},
                                                   {Qt::Key_Up, {0, -1}},     {Qt::Key_Down, {0, 1}},
                                                   {Qt::Key_PageUp, {0, -1}}, {Qt::Key_PageDown, {0, 1}}};
    const std::vector<BoxId> selected = boxesOf(scene(), m_workspace.focus.selection());
    if (pressesEnter(event) && selected.size() == 1) {
        if (const OpId op = m_workspace.focus.selection().singleOp();
            op != noOp && scene().hierarchy->folding().rows.contains(op))
            Q_EMIT opActivated(op, globalPlaceOf(selected[0]));
        else
            activate(selected[0]);
        return true;
    }
    const auto direction = directions.find(event.key());
    if (direction == directions.end())
        return false;
    const bool isPage = event.key() == Qt::Key_PageUp || event.key() == Qt::Key_PageDown;
    if (isPage || event.modifiers().testFlag(Qt::ShiftModifier)) {
        m_camera.panBy(-direction->second * (isPage ? m_canvas->height() * 0.85 : 120));
        return true;
    }
    BoxId next = noBox;
    if (selected.empty()) {
        const std::vector<int> visible = scene().faceIndex.find(m_camera.viewport().area());
        next = visible.empty()
                   ? noBox
                   : std::ranges::min(visible, {}, [&](BoxId box) { return scene().boxes[box].rect.top(); });
    } else if (scene().boxes[selected[0]].open) {
        next = scene().boxOf(scene().hierarchy->opsOf(scene().boxes[selected[0]].item)[0]);
    } else {
        next = boxBeside(scene(), selected[0], direction->second);
    }
    if (next != noBox) {
        m_workspace.focus.select(selectionOf(scene(), next));
        m_camera.ensureVisible(next);
    }
    return true;
}

void CanvasInput::openMenu(QPoint position, bool byMouse)
{
    const Selection& current = m_workspace.focus.selection();
    if (!byMouse) {
        const std::vector<BoxId> boxes = boxesOf(scene(), current);
        Q_EMIT menuRequested(globalPlaceOf(boxes.empty() ? noBox : boxes[0]));
        return;
    }
    const Selection under = hitUnder(position).selection(scene());
    const bool isWithinSeveral = current.ops.size() > 1 && current.group.empty() && !under.ops.empty() &&
                                 std::ranges::find(current.ops, under.ops[0]) != current.ops.end();
    if (!isWithinSeveral)
        m_workspace.focus.select(under);
    Q_EMIT menuRequested(m_canvas->mapToGlobal(position));
}

void CanvasInput::paintGesture(const PaintContext& context) const
{
    const Viewport& viewport = m_camera.viewport();
    const QColor colour = context.theme.selection;
    if (m_drag == Drag::Band) {
        context.painter.setPen(QPen(colour, 0));
        context.painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), 30));
        context.painter.drawRect(QRectF(viewport.toScene(m_pressed), viewport.toScene(m_pointer)));
    } else if (m_drag == Drag::Edge) {
        paintLooseCurve(context, m_draggedHandle.position, viewport.toScene(m_pointer), QPen(colour, 0));
    }
    context.painter.setRenderHint(QPainter::Antialiasing);
    context.painter.setPen(QPen(colour, 1.5));
    context.painter.setBrush(context.theme.card);
    for (const OutputHandle& handle : handlesOf(scene(), m_hovered))
        context.painter.drawEllipse(handle.position, 4, 4);
}
} // namespace graft
