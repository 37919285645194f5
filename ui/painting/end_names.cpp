#include "ui/painting/end_names.h"

#include "layout/view/face.h"

#include <QPainter>

namespace graft {
namespace {
struct NamePlate {
    BoxId box = noBox;
    std::string name;
    /// On the device.
    QRectF rect;
};

/// Steps the plate up or down until it covers no other. Where the view ends, it goes the other way instead.
void stepClear(QRectF& plate, std::span<const NamePlate> others, const QRectF& view, bool goesDown)
{
    const auto isCovered = [&](const NamePlate& other) { return other.rect.intersects(plate.adjusted(-1, 0, 1, 0)); };
    const double start = plate.top();
    for (const bool isDown : {goesDown, !goesDown}) {
        plate.moveTop(start);
        while (std::ranges::any_of(others, isCovered))
            plate.translate(0, (isDown ? 1 : -1) * (plate.height() + 2));
        if (plate.top() == start || (plate.top() >= view.top() && plate.bottom() <= view.bottom()))
            return;
    }
}
} // namespace

void paintEndNames(const PaintContext& context, std::span<const BoxId> faces)
{
    constexpr std::size_t mostPlates = 48;
    constexpr double widest = 600;
    const Scene& scene = context.scene;
    QPainter& painter = context.painter;
    const QTransform toDevice = painter.transform();
    const QRectF view = toDevice.mapRect(context.area);
    painter.resetTransform();
    painter.setRenderHint(QPainter::Antialiasing);

    std::vector<NamePlate> plates;
    for (const BoxId id : faces) {
        if (!isNamedEnd(scene.itemOf(id)) || plates.size() == mostPlates)
            continue;
        const QRectF box = toDevice.mapRect(scene.boxes[id].rect);
        std::string name(shownName(*scene.hierarchy, scene.boxes[id].item));
        QRectF plate({},
                     QSizeF(context.lettering.width(TextStyle::Title, name, widest) + 10, 16).expandedTo(box.size()));
        plate.moveCenter(box.center());
        if (view.contains(box.center()))
            plate.moveLeft(std::max(view.left(), std::min(plate.left(), view.right() - plate.width())));
        stepClear(plate, plates, view, scene.graph().op(scene.itemOf(id).op).kind == OpKind::Result);
        painter.setPen(context.faded(context.tintOf(id), context.marks.isFaded(id)));
        painter.drawLine(box.center(), QPointF(box.center().x(), plate.center().y()));
        plates.push_back({id, std::move(name), plate});
    }
    for (const auto& [id, name, rect] : plates) {
        const bool isFaded = context.marks.isFaded(id);
        painter.setPen(context.theme.background);
        painter.setBrush(context.faded(context.tintOf(id), isFaded));
        painter.drawRoundedRect(rect, 3, 3);
        painter.setPen(context.theme.isDark ? context.faded(Qt::white, isFaded) : QColor(Qt::white));
        context.lettering.draw(painter, TextStyle::Title, name, rect, Qt::AlignHCenter);
    }
    painter.setTransform(toDevice);
}
} // namespace graft
