#include "ui/painting/ground_painter.h"

namespace graft {
namespace {
constexpr double borderRadius = 5;

/// The part of the background or of a border that is in sight.
struct Ground {
    BoxId box = noBox;
    QRectF rect;
    /// The largest border inside it. Filling that twice is what would make deep nesting slow.
    QRectF covered = {};
};

/// Leaves out borders that run too close to the one around them to be told from it.
std::vector<Ground> groundsOf(const PaintContext& context, std::span<const BoxId> borders)
{
    // A border can be millions of pixels long, and only what shows is worth drawing.
    const double margin = 2 * borderRadius + 2 / context.zoom;
    const double close = 6 / context.zoom;
    const QRectF sight = context.area.adjusted(-margin, -margin, margin, margin);
    const auto areaOf = [](const QRectF& rect) { return rect.width() * rect.height(); };
    std::vector<Ground> grounds{{noBox, context.area}};
    std::vector<std::size_t> around{0};
    for (const BoxId id : borders) {
        const QRectF shown = context.scene.boxes[id].rect & sight;
        while (around.size() > 1 && !grounds[around.back()].rect.contains(shown.center()))
            around.pop_back();
        Ground& outer = grounds[around.back()];
        if (context.hurried && around.size() > 1 && shown.adjusted(-close, -close, close, close).contains(outer.rect))
            continue;
        if (context.hurried && areaOf(shown) > areaOf(outer.covered))
            outer.covered = shown;
        around.push_back(grounds.size());
        grounds.push_back({id, shown});
    }
    return grounds;
}

void fillAround(QPainter& painter, const QRectF& rect, const QRectF& hole, const QColor& colour)
{
    if (hole.isEmpty()) {
        painter.fillRect(rect, colour);
        return;
    }
    for (const QRectF& strip : {QRectF(rect.topLeft(), QPointF(rect.right(), hole.top())),
                                QRectF(QPointF(rect.left(), hole.bottom()), rect.bottomRight()),
                                QRectF(rect.topLeft(), QPointF(hole.left(), rect.bottom())),
                                QRectF(QPointF(hole.right(), rect.top()), rect.bottomRight())})
        if (!strip.isEmpty())
            painter.fillRect(strip, colour);
}
} // namespace

QColor groundColour(const PaintContext& context, BoxId scope)
{
    return scope == noBox ? context.theme.background
                          : mix(context.theme.background, QColor(0x5f7fae),
                                context.scene.boxes[scope].depth % 2 == 0 ? 0.07 : 0.02);
}

void paintGround(const PaintContext& context, std::span<const BoxId> borders, Detail detail)
{
    QPainter& painter = context.painter;
    const std::vector<Ground> grounds = groundsOf(context, borders);
    const double inset = detail == Detail::Full ? 1 : 0;
    const double overlap = inset + 1 / context.zoom;
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const auto& [box, rect, covered] : grounds) {
        const QRectF filled = box == noBox ? rect : rect.adjusted(inset, inset, -inset, -inset);
        const QRectF hole = covered.adjusted(overlap, overlap, -overlap, -overlap);
        fillAround(painter, filled, hole.isValid() ? hole & filled : QRectF(), groundColour(context, box));
    }
    for (const auto& [box, rect, covered] : std::span(grounds).subspan(1)) {
        painter.setRenderHint(QPainter::Antialiasing, detail == Detail::Full);
        painter.setPen(QPen(context.faded(context.theme.border, context.marks.isFaded(box)), context.hurried ? 0 : 1));
        painter.setBrush(Qt::NoBrush);
        if (detail == Detail::Full)
            painter.drawRoundedRect(rect, borderRadius, borderRadius);
        else
            painter.drawRect(rect);
        if (!context.hurried || context.zoom >= readableZoom)
            paintBorderTitle(context, box);
    }
}
} // namespace graft
