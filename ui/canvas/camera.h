#pragma once
#include "ui/canvas/viewport.h"
#include "ui/document/workspace.h"

namespace graft {
/// Decides what the canvas looks at. It keeps that in place across layouts, and remembers where it has been.
class Camera : public QObject {
    Q_OBJECT

public:
    explicit Camera(Workspace& workspace);

    [[nodiscard]] const Viewport& viewport() const { return m_viewport; }

    /// `shift` is how far the canvas's corner has moved in the window, where the picture stays as it is.
    void resize(QSizeF size, QPointF shift);
    void panBy(QPointF pixels);
    void zoomAt(QPointF widgetPoint, double factor);
    /// Waits for the scene if there is none yet.
    void lookAt(QPointF centre, double zoom);
    /// The same for the place at which a window was left.
    void resumeAt(QPointF centre, double zoom);
    void fitAll();
    void fitSelection();
    void ensureVisible(BoxId box);
    /// Moves the selection, and the ops that a dialog would change, to the left or upwards, out from under this part of
    /// the widget. It zooms out if it must. Where they would then be too small to read, only the selection counts.
    void uncover(const QRectF& covered);
    /// This box stays where it is on screen through the next layout.
    void holdInPlace(BoxId box);

    [[nodiscard]] bool canGo(Direction direction) const { return !trail(direction).empty(); }

    /// Back or forward through the places jumped from.
    void go(Direction direction);

Q_SIGNALS:
    void moved();

private:
    struct Place {
        Focus::Path path;
        Viewport viewport;
    };

    [[nodiscard]] const std::vector<Place>& trail(Direction direction) const
    {
        return direction == Direction::Backward ? m_behind : m_ahead;
    }

    void rememberPlace();
    void followScene(const ScenePtr& previous);
    void showBeginning();
    void keepPlace(const Scene& previous);
    void reveal();
    void settle();

    Workspace& m_workspace;
    Viewport m_viewport;
    /// Where the camera last was in each graph.
    std::map<std::string, Viewport> m_lastViews;
    std::vector<Place> m_behind;
    std::vector<Place> m_ahead;
    BoxId m_held = noBox;
    bool m_isRevealing = false;
    bool m_centresRevealed = false;
    bool m_isTravelling = false;
    bool m_isAtBeginning = false;
    /// The place was given by its centre, which therefore stays while the window finds its size.
    bool m_keepsCentre = false;
};
} // namespace graft
