#include "ui/painting/curve_painter.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "ui/painting/ground_painter.h"

#include <QPainterPath>

namespace graft {
namespace {
constexpr double arrowLength = 7;

QPointF flowDirection(const Scene& scene)
{
    return scene.hierarchy->options().flow == Flow::Down ? QPointF(0, 1) : QPointF(1, 0);
}

/// Only the segments in the area, with straight ones cut to it: dashes cost by length, also off screen.
QPainterPath visiblePath(std::span<const QPointF> points, const QRectF& area)
{
    const auto clamped = [&](QPointF point) {
        return QPointF(std::clamp(point.x(), area.left(), area.right()),
                       std::clamp(point.y(), area.top(), area.bottom()));
    };
    QPainterPath path;
    for (; points.size() > 1; points = points.subspan(3)) {
        const bool isStraight = points[0] == points[1];
        if (!QRectF(points[0], points[3]).normalized().adjusted(-1, -1, 1, 1).intersects(area))
            continue;
        const QPointF start = isStraight ? clamped(points[0]) : points[0];
        if (path.elementCount() == 0 || path.currentPosition() != start)
            path.moveTo(start);
        if (isStraight)
            path.lineTo(clamped(points[3]));
        else
            path.cubicTo(points[1], points[2], points[3]);
    }
    return path;
}

void paintArrow(const PaintContext& context, QPointF tip, const QColor& colour)
{
    const QPointF along = flowDirection(context.scene);
    const QPointF base = tip - arrowLength * along;
    const std::array<QPointF, 3> corners{tip, base + 3.2 * along.transposed(), base - 3.2 * along.transposed()};
    context.painter.setPen(Qt::NoPen);
    context.painter.setBrush(colour);
    context.painter.drawConvexPolygon(corners.data(), corners.size());
}

void paintStopBar(const PaintContext& context, QPointF start)
{
    const double scale = std::max(1.0, 0.6 / context.zoom);
    const QPointF along = flowDirection(context.scene);
    const QPointF centre = start + 5 * along;
    context.painter.setPen(QPen(context.theme.error, 3.5 * scale, Qt::SolidLine, Qt::RoundCap));
    context.painter.drawLine(centre - 9 * scale * along.transposed(), centre + 9 * scale * along.transposed());
}

void paintCurveLabel(const PaintContext& context, const Curve& curve, bool isFaded)
{
    const Tensor tensor = context.scene.edgesOf(curve)[0].source;
    const bool runsDown = context.scene.hierarchy->options().flow == Flow::Down;
    const bool showsPort = context.scene.itemOf(curve.from).kind == ItemKind::Card &&
                           (tensor.port > 0 || context.scene.graph().portCount(tensor.op) > 1);
    const std::string port = showsPort ? cat(':', tensor.port) : "";
    const Figures* figures = context.marks.figuresOf(tensor);
    const std::string shape =
        context.marks.shapes ? shapeLabel(figures ? figures->dims : context.marks.shapes->of(tensor)) : "";
    const double room = runsDown ? curve.labelRoom - 8 : 100;
    const std::string dtype = context.marks.shapes ? unusualDtype(context.scene.graph().dtype(tensor)) : "";
    // The port, the dtype and the shape, for as far as there is room.
    std::string label;
    for (const std::string& part : {port, dtype, shape == "scalar" ? "" : shape}) {
        std::string longer(trimmed(cat(label, ' ', part)));
        if (context.lettering.metrics().row.of(longer) > room)
            break;
        label = std::move(longer);
    }
    if (!runsDown && curve.labelRoom < 12)
        return;
    const QPointF start = context.scene.pointsOf(curve)[0];
    const double inset = context.marks.isStopped(curve) ? 14 : 5;
    QRectF place(start + (runsDown ? QPointF(inset, 3) : QPointF(inset, -13)), QSizeF(room + 2, 12));
    const auto paintLine = [&](const std::string& text, const QColor& colour) {
        // Other curves pass behind it.
        const QSizeF plate(context.lettering.width(TextStyle::Row, text, place.width()) + 2, place.height());
        context.painter.fillRect(QRectF(place.topLeft() - QPointF(1, 0), plate),
                                 groundColour(context, context.scene.boxes[curve.from].parent));
        context.painter.setPen(context.faded(colour, isFaded));
        context.lettering.draw(context.painter, TextStyle::Row, text, place);
        place.translate(0, runsDown ? 11 : 14);
    };
    if (!label.empty())
        paintLine(label, context.theme.faintText);
    if (!figures)
        return;
    const std::string range = rangeText(*figures);
    const bool fits = context.lettering.metrics().row.of(range) <= room;
    const std::string brief = fits ? range : figures->nans > 0 ? "NaN" : figures->infinities > 0 ? "Inf" : "";
    if (!brief.empty())
        paintLine(brief, figures->isFinite() ? context.theme.selection : context.theme.error);
}

/// Which input it is, where several curves enter an op that minds their order.
void paintOperandLabel(const PaintContext& context, const Curve& curve)
{
    constexpr std::size_t mostLabelled = 8;
    const Edge& edge = context.scene.edgesOf(curve)[0];
    const Hierarchy& hierarchy = *context.scene.hierarchy;
    const Op& reader = hierarchy.graph().op(edge.consumer);
    if (curve.control || curve.edgeCount > 1 || context.scene.itemOf(curve.to).op != edge.consumer ||
        reader.inputs.size() > mostLabelled)
        return;
    const auto isCurve = [&](Tensor input) {
        return !input.isControl() && !hierarchy.folding().rows.contains(input.op) &&
               (hierarchy.payload(input.op) != Payload::Sizes || reader.info.category != Category::Shaping);
    };
    // Nobody takes a shape for the tensor that is reshaped.
    if (std::ranges::count_if(reader.inputs, isCurve) < 2 || !dependsOnInputOrder(reader))
        return;
    const std::string name = inputName(reader, edge.slot);
    const bool runsDown = context.scene.hierarchy->options().flow == Flow::Down;
    const QPointF corner = context.scene.pointsOf(curve).back() + (runsDown ? QPointF(-25, -13) : QPointF(-29, -13));
    context.painter.setPen(context.faded(context.theme.text, context.marks.isFaded(curve.to)));
    context.lettering.draw(context.painter, TextStyle::Row, name.size() <= 2 ? name : cat(edge.slot),
                           {corner, QSizeF(20, 12)}, Qt::AlignRight);
}

/// From far out: chords, without smoothing, in two batches.
void paintChords(const PaintContext& context, std::span<const int> curves)
{
    std::array<QList<QLineF>, 2> lines;
    double pixelsLeft = 600'000;
    for (const int index : curves) {
        const Curve& curve = context.scene.curves[index];
        QList<QLineF>& batch = lines[context.marks.isHighlighted(curve) ? 1 : 0];
        for (auto points = context.scene.pointsOf(curve); points.size() > 1 && pixelsLeft > 0;
             points = points.subspan(3)) {
            const QRectF bounds = QRectF(points[0], points[3]).normalized().adjusted(-1, -1, 1, 1) & context.area;
            if (bounds.isEmpty())
                continue;
            batch.emplace_back(points[0], points[3]);
            pixelsLeft -= 20 + std::max(bounds.width(), bounds.height()) * context.zoom;
        }
    }
    context.painter.setRenderHint(QPainter::Antialiasing, false);
    context.painter.setPen(
        QPen(context.faded(mix(context.theme.edge, context.theme.background, 0.3), context.marks.hasHighlight()), 0));
    context.painter.drawLines(lines[0]);
    context.painter.setPen(QPen(context.theme.walk, 0));
    context.painter.drawLines(lines[1]);
}
} // namespace

void paintCurves(const PaintContext& context, bool labelled)
{
    constexpr std::size_t mostChorded = 5000;
    constexpr std::size_t mostCurved = 450;
    constexpr std::size_t mostWide = 90;
    constexpr double labelReach = 110;
    const QRectF area = context.area.adjusted(-labelReach, -30, 30, 30);
    std::vector<int> curves;
    for (const SpatialIndex::Cluster& cluster :
         context.scene.curveIndex.survey(area, context.hurried ? mostChorded : SIZE_MAX, 3 / context.zoom))
        if (cluster.count == 1)
            curves.push_back(context.scene.curveIndex.entries()[cluster.first].id);
    std::ranges::sort(curves);
    if (context.hurried && (curves.size() > mostCurved || context.zoom < 0.12)) {
        paintChords(context, curves);
        return;
    }

    // Curves run on top of each other, so those that stand out are painted last.
    const auto prominence = [&](int index) {
        const Curve& curve = context.scene.curves[index];
        return context.marks.isSelected(curve) ? 2 : context.marks.isHighlighted(curve) ? 1 : 0;
    };
    std::vector<std::pair<int, int>> ordered;
    ordered.reserve(curves.size());
    for (const int index : curves)
        ordered.emplace_back(prominence(index), index);
    std::ranges::sort(ordered);
    // A pen wider than a pixel is many times slower than a hairline.
    const bool mayBeWide = !context.hurried || curves.size() <= mostWide;
    context.painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [rank, index] : ordered) {
        const Curve& curve = context.scene.curves[index];
        const bool isFaded = context.marks.hasHighlight() && rank == 0;
        const QColor colour = rank == 2 ? context.theme.selection
                              : rank == 1
                                  ? context.theme.walk
                                  : context.faded(curve.loops ? context.theme.loop : context.theme.edge, isFaded);
        const double width = rank == 1 || (rank == 2 && context.marks.isChosen(curve)) ? 2 : 1;
        const bool isHairline =
            context.hurried &&
            (!mayBeWide || width * context.zoom * context.painter.device()->devicePixelRatioF() <= 1.2);
        const Qt::PenStyle style = curve.control ? Qt::DashLine : curve.loops ? Qt::DashDotLine : Qt::SolidLine;
        const std::span<const QPointF> points = context.scene.pointsOf(curve);
        context.painter.strokePath(visiblePath(points, area), QPen(colour, isHairline ? 0 : width, style, Qt::FlatCap));
        if (context.zoom >= 0.3 && area.contains(points.back()))
            paintArrow(context, points.back(), colour);
    }
    for (const auto& [rank, index] : ordered) {
        const Curve& curve = context.scene.curves[index];
        if (labelled && area.contains(context.scene.pointsOf(curve).back()))
            paintOperandLabel(context, curve);
        if (!area.contains(context.scene.pointsOf(curve)[0]))
            continue;
        if (context.marks.isStopped(curve))
            paintStopBar(context, context.scene.pointsOf(curve)[0]);
        if (labelled && curve.labelRoom > 0)
            paintCurveLabel(context, curve, context.marks.isFaded(curve.from));
    }
}

void paintLooseCurve(const PaintContext& context, QPointF from, QPointF to, const QPen& pen)
{
    const QPointF pull = flowDirection(context.scene) * std::clamp((to - from).manhattanLength() / 3, 24.0, 160.0);
    QPainterPath path(from);
    path.cubicTo(from + pull, to - pull, to);
    context.painter.setRenderHint(QPainter::Antialiasing);
    context.painter.strokePath(path, pen);
    paintArrow(context, to, pen.color());
}

QPointF exitOf(const Scene& scene, BoxId box)
{
    const QRectF& rect = scene.boxes[box].rect;
    const QPointF along = flowDirection(scene);
    return rect.center() + QPointF(along.x() * rect.width(), along.y() * rect.height()) / 2;
}

QPointF entryOf(const Scene& scene, BoxId box)
{
    return 2 * scene.boxes[box].rect.center() - exitOf(scene, box);
}
} // namespace graft
