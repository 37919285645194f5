#pragma once
#include "ui/canvas/camera.h"
#include "ui/canvas/hit.h"

class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace graft {
struct PaintContext;

/// What the mouse and the keys do on the canvas.
class CanvasInput : public QObject {
    Q_OBJECT

public:
    CanvasInput(Workspace& workspace, Camera& camera, QWidget* canvas);

    /// The rubber band, the edge being dragged, and the handles of the card under the mouse.
    void paintGesture(const PaintContext& context) const;
    /// Opens or closes a scope, enters the function that an op calls, or asks for a constant's value.
    void activate(BoxId box);
    void setOpen(BoxId box, bool open, bool withSubtree);

Q_SIGNALS:
    /// For the selection.
    void menuRequested(QPoint globalPosition);
    void edgeDropped(graft::Tensor source, graft::OpId target, QPoint globalPosition);
    void edgeDroppedOnNothing(graft::Tensor source);
    void edgeActivated(graft::Tensor source);
    void opActivated(graft::OpId op, QPoint globalPosition);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Drag : std::uint8_t { None, Undecided, Pan, Band, Edge };

    [[nodiscard]] const Scene& scene() const { return *m_workspace.picture.scene(); }

    [[nodiscard]] const std::map<Tensor, Figures>* lastFigures() const;
    [[nodiscard]] Hit hitUnder(QPointF widgetPoint) const;
    [[nodiscard]] std::optional<OutputHandle> handleUnder(QPointF widgetPoint) const;
    [[nodiscard]] OpId opUnder(QPointF widgetPoint) const;
    [[nodiscard]] QPoint globalPlaceOf(BoxId box) const;

    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void click(const QMouseEvent& event);
    void doubleClick(QPointF position);
    void wheel(const QWheelEvent& event);
    bool key(const QKeyEvent& event);
    void openMenu(QPoint position, bool byMouse);
    void explainDraggedEdge(const QMouseEvent& event) const;

    Workspace& m_workspace;
    Camera& m_camera;
    QWidget* m_canvas;
    Drag m_drag = Drag::None;
    QPointF m_pressed;
    QPointF m_pointer;
    OutputHandle m_draggedHandle;
    BoxId m_hovered = noBox;
};
} // namespace graft
