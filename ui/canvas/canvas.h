#pragma once
#include "ui/canvas/camera.h"
#include "ui/canvas/overlay.h"
#include "ui/painting/lettering.h"

#include <QTimer>
#include <QWidget>

namespace graft {
class CanvasInput;
class Minimap;

/// Shows the picture of the graph in focus.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(Workspace& workspace, QWidget* parent = nullptr);

    [[nodiscard]] Camera& camera() { return m_camera; }

    [[nodiscard]] Overlay& overlay() { return m_overlay; }

    [[nodiscard]] CanvasInput& input() { return *m_input; }

    [[nodiscard]] Minimap& minimap() { return *m_minimap; }

    /// Where the selection's first boxes are, in the coordinates of an ancestor.
    [[nodiscard]] std::vector<QRect> selectedPlaces(const QWidget& ancestor) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void followOverlay();

    Workspace& m_workspace;
    Overlay m_overlay;
    Camera m_camera;
    Lettering m_lettering;
    CanvasInput* m_input;
    Minimap* m_minimap;
    QTimer m_lateUpdate;
    /// In the window, at the last resize.
    std::optional<QPoint> m_corner;
};
} // namespace graft
