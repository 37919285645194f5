#include "ui/painting/box_painter.h"

#include "model/base/text.h"
#include "model/pattern/find.h"
#include "ui/painting/end_names.h"

#include <QPainterPath>

namespace graft {
namespace {
constexpr double cardRadius = 5;
constexpr double scopeRadius = 8;

QRectF padded(const QRectF& rect)
{
    return rect.adjusted(face::padding, 0, -face::padding, 0);
}

void paintPlate(QPainter& painter, const QRectF& rect, double radius, const QColor& fill, const QColor& border,
                Detail detail)
{
    painter.setRenderHint(QPainter::Antialiasing, detail == Detail::Full);
    painter.setPen(border.isValid() ? QPen(border, detail == Detail::Full ? 1 : 0) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    if (detail == Detail::Full)
        painter.drawRoundedRect(rect, radius, radius);
    else
        painter.drawRect(rect);
}

/// A triangle that points right, or down.
void paintPointer(QPainter& painter, QPointF centre, bool down, const QColor& colour)
{
    std::array<QPointF, 3> corners{QPointF(-2.5, -3.5), QPointF(3, 0), QPointF(-2.5, 3.5)};
    for (QPointF& corner : corners)
        corner = centre + (down ? corner.transposed() : corner);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawConvexPolygon(corners.data(), corners.size());
}

void paintRows(const PaintContext& context, BoxId id, const Face& face, bool isFaded)
{
    QPainter& painter = context.painter;
    for (int index = 0; index < std::ssize(face.rows); ++index) {
        const FaceRow& row = face.rows[index];
        const QRectF whole = rowRect(context.scene.boxes[id].rect, face, index);
        if (row.kind == RowKind::Parameter && context.marks.isSelectedParameter(row.op))
            painter.fillRect(whole.adjusted(1, 0, -1, 0), mix(context.theme.card, context.theme.selection, 0.25));
        QRectF place = padded(whole);
        painter.setPen(context.faded(row.kind == RowKind::Layer     ? context.theme.text
                                     : row.kind == RowKind::Warning ? context.theme.warning
                                                                    : context.theme.faintText,
                                     isFaded));
        if (row.kind >= RowKind::Incoming) {
            context.lettering.draw(painter, TextStyle::Row, row.kind == RowKind::Incoming ? "←" : "→", place);
            place.setLeft(place.left() + face::markWidth);
        }
        const double labelWidth = context.lettering.width(TextStyle::Row, row.label, place.width());
        const double valueRoom = std::max(place.width() - labelWidth - face::columnGap, place.width() / 2);
        const double valueWidth = context.lettering.width(TextStyle::Row, row.value, valueRoom);
        context.lettering.draw(painter, TextStyle::Row, row.label,
                               place.adjusted(0, 0, row.value.empty() ? 0 : -valueWidth - face::columnGap / 2, 0));
        if (row.kind < RowKind::Incoming)
            painter.setPen(context.faded(context.theme.text, isFaded));
        place.setLeft(place.right() - valueRoom);
        context.lettering.draw(painter, TextStyle::Row, row.value, place, Qt::AlignRight);
    }
}

void paintCardBody(const PaintContext& context, BoxId id, const QColor& tint, bool isFaded, Detail detail)
{
    const QRectF rect = context.scene.boxes[id].rect;
    const bool isMissing = context.scene.graph().op(context.scene.itemOf(id).op).kind == OpKind::Missing;
    const QColor header = isMissing ? context.faded(context.theme.error, isFaded) : tint;
    if (rect.height() <= face::titleHeight) {
        paintPlate(context.painter, rect, cardRadius, header, header, detail);
        return;
    }
    paintPlate(context.painter, rect, cardRadius, context.faded(context.theme.card, isFaded),
               mix(header, context.theme.card, 0.3), detail);
    const QRectF strip(rect.topLeft(), QSizeF(rect.width(), face::titleHeight));
    if (detail == Detail::Full)
        paintPlate(context.painter, strip.adjusted(0, 0, 0, 2 * cardRadius - strip.height()), cardRadius, header, {},
                   detail);
    context.painter.fillRect(strip.adjusted(0, detail == Detail::Full ? cardRadius : 0, 0, 0), header);
}

void paintScopeBody(const PaintContext& context, BoxId id, const QColor& tint, Detail detail)
{
    const QRectF rect = context.scene.boxes[id].rect;
    const QColor fill = mix(context.theme.background, tint, context.theme.isDark ? 0.38 : 0.15);
    const QColor border = context.theme.isDark ? tint.lighter(140) : tint;
    if (const Item& item = context.scene.itemOf(id);
        item.kind == ItemKind::Stack || item.kind == ItemKind::Repeat || item.isSeries)
        for (const double offset : {6.0, 3.0})
            paintPlate(context.painter, rect.adjusted(offset, offset, offset, -offset), scopeRadius, fill, border,
                       detail);
    paintPlate(context.painter, rect, scopeRadius, fill, border, detail);
}

/// The title, and what says most besides, in letters that do not shrink with the box. They have one size in every
/// box, so that only landmarks and the names of inputs and outputs stand out. A few widths keep the caches small.
void paintHeadline(const PaintContext& context, BoxId id, const QColor& colour)
{
    constexpr double pixels = 8.5;
    constexpr double scale = pixels / 11;
    constexpr double roomStep = 4;
    const Hierarchy& hierarchy = *context.scene.hierarchy;
    const Box& box = context.scene.boxes[id];
    const Item& item = hierarchy.item(box.item);
    const QSizeF room = box.rect.size() * context.zoom - QSizeF(3, 0);
    if (room.height() < pixels - 1.5 || room.width() < 2 * pixels || isNamedEnd(item))
        return;

    std::string title = titleOf(hierarchy, box.item);
    std::vector<std::string> lines = item.op == noOp ? hierarchy.summaryOf(box.item).lines
                                                     : std::vector{std::string(shownName(hierarchy, box.item))};
    // A line keeps as many of its words as fit whole.

    for (std::string& line : lines) {
        while (context.lettering.metrics().subtitle.of(line) * scale > room.width()) {
            const std::size_t arrow = line.rfind(" → ");
            const std::size_t end = arrow == line.npos ? line.rfind(", ") : arrow;
            line.resize(end == line.npos ? 0 : end);
        }
    }
    std::erase_if(lines, [&](const std::string& line) { return trimmed(line).empty() || line == title; });
    constexpr double lineHeight = pixels + 2;
    lines.resize(std::min<std::size_t>(lines.size(), std::max(0.0, room.height() - lineHeight - 1) / lineHeight));

    double top = -lineHeight * (1 + std::ssize(lines)) / 2;
    const QTransform toDevice = context.painter.transform();
    const auto paintLine = [&](TextStyle style, const std::string& text) {
        const QPointF centre = toDevice.map(box.rect.center()) + QPointF(0, top + lineHeight / 2);
        context.painter.setTransform(QTransform::fromTranslate(centre.x(), centre.y()).scale(scale, scale));
        const double width = std::round(room.width() / scale / roomStep) * roomStep;
        context.lettering.draw(context.painter, style, text, {-width / 2, -10, width, 20}, Qt::AlignHCenter);
        top += lineHeight;
    };
    context.painter.setPen(colour);
    // Plain letters are narrower, and an op's type is known by its start.
    const TextMetrics& metrics = context.lettering.metrics();
    const bool isBold = metrics.title.of(title) * scale <= room.width();
    if (item.op != noOp && metrics.subtitle.of(title) * scale > room.width()) {
        while (title.size() > 2 && metrics.subtitle.of(title + "…") * scale > room.width())
            title.pop_back();
        title += "…";
    }
    paintLine(isBold ? TextStyle::Title : TextStyle::Subtitle, title);
    for (const std::string& line : lines)
        paintLine(TextStyle::Subtitle, line);
    context.painter.setTransform(toDevice);
}

struct BadgeLook {
    Badge badge;
    const char* letter;
    QColor Theme::* colour;
};
} // namespace

void paintFace(const PaintContext& context, BoxId id, Detail detail)
{
    QPainter& painter = context.painter;
    const Box& box = context.scene.boxes[id];
    const bool isFaded = context.marks.isFaded(id);
    const bool isCard = context.scene.itemOf(id).kind == ItemKind::Card;
    const QColor tint = context.faded(context.tintOf(id), isFaded);
    const QColor text = context.faded(context.theme.text, isFaded);
    const QColor onTint = context.theme.isDark ? context.faded(Qt::white, isFaded) : QColor(Qt::white);
    if (!isCard)
        paintScopeBody(context, id, tint, detail);
    else if (detail > Detail::Title)
        paintCardBody(context, id, tint, isFaded, detail);
    else
        paintPlate(painter, box.rect, cardRadius, tint, {}, detail);
    if (detail == Detail::Title)
        paintHeadline(context, id, isCard ? onTint : text);
    if (detail <= Detail::Title)
        return;

    const Face face = context.scene.faceOf(id);
    QRectF line = padded({box.rect.topLeft(), QSizeF(box.rect.width(), face::titleHeight)});
    if (!isCard)
        paintPointer(painter, {line.left() + 3, line.center().y() + 1}, false, text);
    painter.setPen(isCard ? onTint : text);
    context.lettering.draw(painter, TextStyle::Title, face.title,
                           isCard ? line : line.adjusted(face::markWidth, 2, 0, 0));
    line = {line.bottomLeft(), QSizeF(line.width(), face::subtitleHeight)};
    painter.setPen(context.faded(context.theme.faintText, isFaded));
    context.lettering.draw(painter, TextStyle::Row, face.size, line, Qt::AlignRight);
    if (isCard || context.marks.hasHighlight())
        painter.setPen(text);
    if (const int matches = context.marks.matchesIn(id); !isCard && matches > 0)
        context.lettering.draw(painter, TextStyle::Subtitle, matchCount(matches), line);
    else if (!isCard && !isFaded && context.marks.hasHighlight() && !face.subtitle.empty())
        context.lettering.draw(painter, TextStyle::Subtitle,
                               cat(withCommas(context.marks.highlightedOps(id)), '/', face.subtitle), line);
    else
        context.lettering.draw(painter, TextStyle::Subtitle, face.subtitle, line);
    paintRows(context, id, face, isFaded);
}

void paintBorderTitle(const PaintContext& context, BoxId id)
{
    const Box& box = context.scene.boxes[id];
    const QRectF strip(box.rect.topLeft(), QSizeF(std::min(box.rect.width(), face::widest), borderTitleHeight));
    if (!strip.intersects(context.area))
        return;
    const QColor text = context.faded(context.theme.faintText, context.marks.isFaded(id));
    paintPointer(context.painter, {strip.left() + face::padding + 3, strip.center().y()}, true, text);
    context.painter.setPen(text);
    context.lettering.draw(context.painter, TextStyle::Title, titleOf(*context.scene.hierarchy, box.item),
                           padded(strip).adjusted(face::markWidth, 0, 0, 0));
}

void paintBadges(const PaintContext& context, BoxId id)
{
    static constexpr std::array<BadgeLook, 8> looks{{{Badge::ForwardSeed, "F", &Theme::walk},
                                                     {Badge::BackwardSeed, "B", &Theme::walk},
                                                     {Badge::Stop, "S", &Theme::error},
                                                     {Badge::Error, "×", &Theme::error},
                                                     {Badge::Warning, "!", &Theme::warning},
                                                     {Badge::Added, "+", &Theme::added},
                                                     {Badge::Changed, "~", &Theme::warning},
                                                     {Badge::Removed, "−", &Theme::error}}};
    QPainter& painter = context.painter;
    const QRectF rect = context.scene.boxes[id].rect;
    const double scale = std::max(1.0, 0.8 / context.zoom);
    if (context.marks.has(id, Badge::Selected)) {
        const double gap = 2.5 * scale;
        const QRectF around = context.area.adjusted(-8 * gap, -8 * gap, 8 * gap, 8 * gap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(context.theme.selection, 2 * scale));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(rect.adjusted(-gap, -gap, gap, gap) & around, cardRadius + 3, cardRadius + 3);
    }
    constexpr double radius = 8;
    QPointF centre = rect.topRight() + QPointF(-2, -1);
    for (const BadgeLook& look : looks) {
        if (!context.marks.has(id, look.badge))
            continue;
        painter.save();
        painter.translate(centre);
        // Findings can be many, and from far out they would bury the picture.
        const double size = look.badge <= Badge::Stop ? scale : std::min(scale, std::max(2.0, 0.3 / context.zoom));
        painter.scale(size, size);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(context.theme.background, 1.5));
        painter.setBrush(context.theme.*look.colour);
        painter.drawEllipse(QPointF(), radius, radius);
        painter.setPen(context.theme.isDark ? Qt::black : Qt::white);
        context.lettering.draw(painter, TextStyle::Title, look.letter, {-radius, -radius, 2 * radius, 2 * radius},
                               Qt::AlignHCenter);
        painter.restore();
        centre.rx() -= (2 * radius + 1) * size;
    }
}
} // namespace graft
