#pragma once
#include <QRectF>
#include <QTransform>

namespace graft {
/// Which part of a scene a widget shows.
struct Viewport {
    /// The scene point in the widget's middle.
    QPointF centre;
    double zoom = 1;
    QSizeF size;

    [[nodiscard]] QPointF toScene(QPointF point) const { return centre + (point - middle()) / zoom; }

    [[nodiscard]] QPointF toWidget(QPointF point) const { return (point - centre) * zoom + middle(); }

    [[nodiscard]] QRectF area() const { return {toScene({}), size / zoom}; }

    [[nodiscard]] QTransform transform() const { return {zoom, 0, 0, zoom, toWidget({}).x(), toWidget({}).y()}; }

    [[nodiscard]] QPointF middle() const { return {size.width() / 2, size.height() / 2}; }

    /// The zoom at which the rectangle just fits, with a margin.
    [[nodiscard]] double zoomToFit(const QRectF& rect) const;
    /// Never magnifies much.
    void fit(const QRectF& rect);
    /// Moves so that the scene point is at the widget point.
    void pin(QPointF scenePoint, QPointF widgetPoint);
    /// Moves as little as it takes. Of a rectangle that does not fit, the start is shown.
    void ensureVisible(const QRectF& rect);
};
} // namespace graft
