#include "ui/painting/end_names.h"

#include "layout/view/face.h"

#include <QPainter>

namespace graft {
void paintEndNames(const PaintContext& context, std::span<const BoxId> faces)
{
    constexpr std::size_t mostPlates = 48;
    constexpr double height = 16;
    constexpr double widest = 600;
    QPainter& painter = context.painter;
    const QTransform toDevice = painter.transform();
    const QRectF view = toDevice.mapRect(context.area);
    painter.resetTransform();
    painter.setRenderHint(QPainter::Antialiasing);
    std::vector<QRectF> taken;
    for (const BoxId id : faces) {
        if (!isNamedEnd(context.scene.itemOf(id)) || taken.size() == mostPlates)
            continue;
        const QRectF box = toDevice.mapRect(context.scene.boxes[id].rect);
        const std::string name(shownName(*context.scene.hierarchy, context.scene.boxes[id].item));
        QRectF plate(0, 0, context.lettering.width(TextStyle::Title, name, widest) + 10, height);
        plate.moveCenter(box.center());
        if (view.contains(box.center()))
            plate.moveLeft(std::max(view.left(), std::min(plate.left(), view.right() - plate.width())));

        const bool isOutput = context.scene.graph().op(context.scene.itemOf(id).op).kind == OpKind::Result;
        double step = (isOutput ? 1 : -1) * (height + 2);
        const auto isTaken = [&](const QRectF& other) { return other.intersects(plate.adjusted(-1, 0, 1, 0)); };
        for (const double start = plate.top(); std::ranges::any_of(taken, isTaken);) {
            plate.translate(0, step);
            // Where the widget ends, it goes the other way, once.
            if ((step > 0) == isOutput && (plate.top() < view.top() || plate.bottom() > view.bottom())) {
                step = -step;
                plate.moveTop(start);
            }
        }
        taken.push_back(plate);

        const bool isFaded = context.marks.isFaded(id);
        const QColor tint = context.faded(context.tintOf(id), isFaded);
        painter.setPen(tint);
        painter.drawLine(box.center(), QPointF(box.center().x(), plate.center().y()));
    }
    for (auto plate = taken.begin(); const BoxId id : faces) {
        if (!isNamedEnd(context.scene.itemOf(id)) || plate == taken.end())
            continue;
        const bool isFaded = context.marks.isFaded(id);
        painter.setPen(Qt::NoPen);
        painter.setBrush(context.faded(context.tintOf(id), isFaded));
        painter.drawRoundedRect(*plate, 3, 3);
        painter.setPen(context.theme.isDark ? context.faded(Qt::white, isFaded) : QColor(Qt::white));
        context.lettering.draw(painter, TextStyle::Title,
                               std::string(shownName(*context.scene.hierarchy, context.scene.boxes[id].item)), *plate++,
                               Qt::AlignHCenter);
    }
    painter.setTransform(toDevice);
}
} // namespace graft
