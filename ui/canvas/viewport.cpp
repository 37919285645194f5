#include "ui/canvas/viewport.h"

#include <algorithm>

namespace graft {
namespace {
constexpr double viewMargin = 16;
}

double Viewport::zoomToFit(const QRectF& rect) const
{
    return std::min(std::max(size.width() - 2 * viewMargin, 1.0) / std::max(rect.width(), 1.0),
                    std::max(size.height() - 2 * viewMargin, 1.0) / std::max(rect.height(), 1.0));
}

void Viewport::fit(const QRectF& rect)
{
    zoom = std::min(zoomToFit(rect), 1.25);
    centre = rect.center();
}

void Viewport::pin(QPointF scenePoint, QPointF widgetPoint)
{
    centre += scenePoint - toScene(widgetPoint);
}

void Viewport::ensureVisible(const QRectF& rect)
{
    const double margin = viewMargin / zoom;
    const QRectF inner = area().adjusted(margin, margin, -margin, -margin);
    centre.rx() += std::min(rect.left() - inner.left(), std::max(0.0, rect.right() - inner.right()));
    centre.ry() += std::min(rect.top() - inner.top(), std::max(0.0, rect.bottom() - inner.bottom()));
}
} // namespace graft
