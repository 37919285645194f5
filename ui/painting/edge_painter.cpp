#include "ui/painting/edge_painter.h"

#include "model/base/text.h"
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
QPainterPath visiblePath(std::span<const QPointF> curve, const QRectF& area)
{
    const auto clamped = [&](QPointF point) {
        return QPointF(std::clamp(point.x(), area.left(), area.right()),
                       std::clamp(point.y(), area.top(), area.bottom()));
    };
    QPainterPath path;
    for (; curve.size() > 1; curve = curve.subspan(3)) {
        const bool isStraight = curve[0] == curve[1];
        if (!QRectF(curve[0], curve[3]).normalized().adjusted(-1, -1, 1, 1).intersects(area))
            continue;
        const QPointF start = isStraight ? clamped(curve[0]) : curve[0];
        if (path.elementCount() == 0 || path.currentPosition() != start)
            path.moveTo(start);
        if (isStraight)
            path.lineTo(clamped(curve[3]));
        else
            path.cubicTo(curve[1], curve[2], curve[3]);
    }
    return path;
}

void paintArrow(const Frame& frame, QPointF tip, const QColor& colour)
{
    const QPointF along = flowDirection(frame.scene);
    const QPointF base = tip - arrowLength * along;
    const std::array<QPointF, 3> corners{tip, base + 3.2 * along.transposed(), base - 3.2 * along.transposed()};
    frame.painter.setPen(Qt::NoPen);
    frame.painter.setBrush(colour);
    frame.painter.drawConvexPolygon(corners.data(), corners.size());
}

void paintStopBar(const Frame& frame, QPointF start)
{
    const double scale = std::max(1.0, 0.6 / frame.zoom);
    const QPointF along = flowDirection(frame.scene);
    const QPointF centre = start + 5 * along;
    frame.painter.setPen(QPen(frame.theme.error, 3.5 * scale, Qt::SolidLine, Qt::RoundCap));
    frame.painter.drawLine(centre - 9 * scale * along.transposed(), centre + 9 * scale * along.transposed());
}

void paintEdgeLabel(const Frame& frame, const Edge& edge, bool isFaded)
{
    const Tensor tensor = frame.scene.linksOf(edge)[0].source;
    const bool runsDown = frame.scene.hierarchy->options().flow == Flow::Down;
    const bool showsPort = frame.scene.itemOf(edge.from).kind == ItemKind::Card &&
                           (tensor.port > 0 || frame.scene.graph().portCount(tensor.op) > 1);
    const std::string port = showsPort ? cat(':', tensor.port) : "";
    const std::string shape = frame.marks.shapes ? shapeLabel(frame.marks.shapes->of(tensor)) : "";
    const double room = runsDown ? edge.labelRoom - 8 : 100;
    std::string label = cat(port, port.empty() || shape.empty() ? "" : " ", shape == "scalar" ? "" : shape);
    if (frame.lettering.metrics().row.of(label) > room)
        label = frame.lettering.metrics().row.of(port) > room ? "" : port;
    if (label.empty() || (!runsDown && edge.labelRoom < 12))
        return;
    const QPointF start = frame.scene.curveOf(edge)[0];
    const double inset = frame.marks.isStopped(edge) ? 14 : 5;
    const QRectF place(start + (runsDown ? QPointF(inset, 3) : QPointF(inset, -13)), QSizeF(room + 2, 12));
    // Other edges pass behind it.
    const QSizeF plate(frame.lettering.width(TextStyle::Row, label, place.width()) + 2, place.height());
    frame.painter.fillRect(QRectF(place.topLeft() - QPointF(1, 0), plate),
                           groundColour(frame, frame.scene.boxes[edge.from].parent));
    frame.painter.setPen(frame.faded(frame.theme.faintText, isFaded));
    frame.lettering.draw(frame.painter, TextStyle::Row, label, place);
}

/// From far out: chords, without smoothing, in two batches.
void paintChords(const Frame& frame, std::span<const int> edges)
{
    std::array<QList<QLineF>, 2> lines;
    double pixelsLeft = 600'000;
    for (const int index : edges) {
        const Edge& edge = frame.scene.edges[index];
        QList<QLineF>& batch = lines[frame.marks.isHighlighted(edge) ? 1 : 0];
        for (auto curve = frame.scene.curveOf(edge); curve.size() > 1 && pixelsLeft > 0; curve = curve.subspan(3)) {
            const QRectF bounds = QRectF(curve[0], curve[3]).normalized().adjusted(-1, -1, 1, 1) & frame.area;
            if (bounds.isEmpty())
                continue;
            batch.emplace_back(curve[0], curve[3]);
            pixelsLeft -= 20 + std::max(bounds.width(), bounds.height()) * frame.zoom;
        }
    }
    frame.painter.setRenderHint(QPainter::Antialiasing, false);
    frame.painter.setPen(
        QPen(frame.faded(mix(frame.theme.edge, frame.theme.background, 0.3), frame.marks.hasHighlight()), 0));
    frame.painter.drawLines(lines[0]);
    frame.painter.setPen(QPen(frame.theme.walk, 0));
    frame.painter.drawLines(lines[1]);
}
} // namespace

void paintEdges(const Frame& frame, bool labelled)
{
    constexpr std::size_t mostChorded = 5000;
    constexpr std::size_t mostCurved = 450;
    constexpr std::size_t mostWide = 90;
    constexpr double labelReach = 110;
    const QRectF area = frame.area.adjusted(-labelReach, -30, 30, 30);
    std::vector<int> edges;
    for (const SpatialIndex::Cluster& cluster :
         frame.scene.edgeIndex.survey(area, frame.hurried ? mostChorded : SIZE_MAX, 3 / frame.zoom))
        if (cluster.count == 1)
            edges.push_back(frame.scene.edgeIndex.entries()[cluster.first].id);
    std::ranges::sort(edges);
    if (frame.hurried && (edges.size() > mostCurved || frame.zoom < 0.12)) {
        paintChords(frame, edges);
        return;
    }

    // Edges share their lanes, so those that stand out are painted last.
    const auto prominence = [&](int index) {
        const Edge& edge = frame.scene.edges[index];
        return frame.marks.isSelected(edge) ? 2 : frame.marks.isHighlighted(edge) ? 1 : 0;
    };
    std::vector<std::pair<int, int>> ordered;
    ordered.reserve(edges.size());
    for (const int index : edges)
        ordered.emplace_back(prominence(index), index);
    std::ranges::sort(ordered);
    // A pen wider than a pixel is many times slower than a hairline.
    const bool mayBeWide = !frame.hurried || edges.size() <= mostWide;
    frame.painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [rank, index] : ordered) {
        const Edge& edge = frame.scene.edges[index];
        const bool isFaded = frame.marks.hasHighlight() && rank == 0;
        const QColor colour = rank == 2   ? frame.theme.selection
                              : rank == 1 ? frame.theme.walk
                                          : frame.faded(edge.loops ? frame.theme.loop : frame.theme.edge, isFaded);
        const double width = rank > 0 ? 2 : 1;
        const bool isHairline =
            frame.hurried && (!mayBeWide || width * frame.zoom * frame.painter.device()->devicePixelRatioF() <= 1.2);
        const Qt::PenStyle style = edge.control ? Qt::DashLine : edge.loops ? Qt::DashDotLine : Qt::SolidLine;
        const std::span<const QPointF> curve = frame.scene.curveOf(edge);
        frame.painter.strokePath(visiblePath(curve, area), QPen(colour, isHairline ? 0 : width, style, Qt::FlatCap));
        if (frame.zoom >= 0.3 && area.contains(curve.back()))
            paintArrow(frame, curve.back(), colour);
    }
    for (const auto& [rank, index] : ordered) {
        const Edge& edge = frame.scene.edges[index];
        if (!area.contains(frame.scene.curveOf(edge)[0]))
            continue;
        if (frame.marks.isStopped(edge))
            paintStopBar(frame, frame.scene.curveOf(edge)[0]);
        if (labelled && edge.labelRoom > 0)
            paintEdgeLabel(frame, edge, frame.marks.isFaded(edge.from));
    }
}

void paintLooseEdge(const Frame& frame, QPointF from, QPointF to, const QColor& colour)
{
    const QPointF pull = flowDirection(frame.scene) * std::clamp((to - from).manhattanLength() / 3, 24.0, 160.0);
    QPainterPath path(from);
    path.cubicTo(from + pull, to - pull, to);
    frame.painter.setRenderHint(QPainter::Antialiasing);
    frame.painter.strokePath(path, QPen(colour, 0));
    paintArrow(frame, to, colour);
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
