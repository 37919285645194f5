#pragma once
#include "ui/painting/lettering.h"
#include "ui/painting/marks.h"
#include "ui/painting/theme.h"

#include <QPainter>

namespace graft {
/// One painting of a scene. The painter's transform already maps scene coordinates to the device.
struct PaintContext {
    QPainter& painter;
    const Scene& scene;
    const Marks& marks;
    const Theme& theme;
    Lettering& lettering;
    /// The part of the scene to paint.
    QRectF area;
    /// Logical pixels to a scene unit.
    double zoom = 1;
    /// Leaves out detail so that the time taken does not grow with the scene. Off for a document.
    bool hurried = true;

    [[nodiscard]] QColor faded(const QColor& colour, bool isFaded) const
    {
        return isFaded ? mix(colour, theme.background, 0.7) : colour;
    }

    [[nodiscard]] QColor tintOf(BoxId box) const
    {
        return marks.tints.empty() ? Theme::of(scene.boxes[box].category) : QColor(marks.tints[box]);
    }
};

/// For the canvas and every export.
void paintScene(const PaintContext& context);
/// Only patches of colour, for the minimap.
void paintThumbnail(const PaintContext& context);

/// The zoom under which a box's text cannot be read, so that it shows less of it, and larger.
constexpr double readableZoom = 0.55;
/// The zoom under which a box is only a patch of colour.
constexpr double wordlessZoom = 0.1;
} // namespace graft
