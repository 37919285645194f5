#pragma once
#include "ui/canvas/camera.h"
#include "ui/canvas/overlay.h"
#include "ui/painting/lettering.h"

#include <QTimer>
#include <QWidget>

namespace graft {
/// The whole picture in a corner of the canvas, with the part in sight outlined. It hides while the model is in sight.
/// Once the view rests it covers no card: it takes a free corner, or hides until the view moves again.
class Minimap : public QWidget {
    Q_OBJECT

public:
    Minimap(Workspace& workspace, Camera& camera, Overlay& overlay, QWidget* canvas);

    [[nodiscard]] bool isWanted() const { return m_isWanted; }

    void setWanted(bool wanted);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void place();
    /// Stretches a long thin picture across, or it would be a line.
    [[nodiscard]] QTransform sceneToMap() const;

    Workspace& m_workspace;
    Camera& m_camera;
    Overlay& m_overlay;
    Lettering m_lettering;
    QPixmap m_thumbnail;
    bool m_isWanted = true;
    /// Runs until the view has come to rest.
    QTimer m_rest;
};
} // namespace graft
