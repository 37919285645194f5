#pragma once
#include "ui/painting/scene_painter.h"

namespace graft {
/// The curves in the context's area, with their arrows and stop marks, and with labels if `labelled`.
void paintCurves(const PaintContext& context, bool labelled);
/// A curve that is not part of the layout, such as a stub drawn in full or an edge being dragged.
void paintLooseCurve(const PaintContext& context, QPointF from, QPointF to, const QPen& pen);

/// The middle of the side where curves leave a box, and where they enter it.
[[nodiscard]] QPointF exitOf(const Scene& scene, BoxId box);
[[nodiscard]] QPointF entryOf(const Scene& scene, BoxId box);
} // namespace graft
