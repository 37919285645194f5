#include "ui/canvas/hit.h"

#include "model/base/text.h"
#include "ui/canvas/overlay.h"
#include "ui/document/descriptions.h"
#include "ui/painting/curve_painter.h"
#include "ui/painting/scene_painter.h"

namespace graft {
Hit hitAt(const Scene& scene, QPointF point, double zoom)
{
    constexpr double edgeReachPixels = 6;
    Hit hit{scene.boxAt(point)};
    if (hit.box == noBox || scene.boxes[hit.box].open)
        if (const auto curve = zoom > 0.12 ? scene.curveAt(point, edgeReachPixels / zoom) : std::nullopt)
            return {.curve = curve};
    if (hit.box == noBox || zoom < readableZoom)
        return hit;
    const QRectF rect = scene.boxes[hit.box].rect;
    hit.onFold = scene.itemOf(hit.box).kind != ItemKind::Card &&
                 QRectF(rect.topLeft(), QSizeF(face::padding + face::markWidth, face::titleHeight)).contains(point);
    const Face face = scene.boxes[hit.box].open ? Face() : scene.faceOf(hit.box);
    for (int row = 0; row < std::ssize(face.rows); ++row)
        if (face.rows[row].op != noOp && rowRect(rect, face, row).contains(point))
            hit.row = face.rows[row];
    return hit;
}

Selection Hit::selection(const Scene& scene) const
{
    if (curve) {
        const std::span<const Edge> edges = scene.edgesOf(scene.curves[*curve]);
        return {.ops = {}, .edges = std::vector(edges.begin(), edges.end())};
    }
    if (row && row->kind == RowKind::Parameter) {
        const OpId consumer = scene.itemOf(box).op;
        if (consumer == noOp)
            return {.ops = {row->op}};
        const Edge edge{scene.graph().op(consumer).inputs[row->slot], consumer, row->slot};
        return {.ops = {row->op}, .edges = {edge}};
    }
    return box == noBox ? Selection() : selectionOf(scene, box);
}

std::string Hit::description(const Scene& scene, const Shapes& shapes, const std::map<Tensor, Figures>* figures) const
{
    constexpr std::size_t mostEdges = 6;
    const Graph& graph = scene.graph();
    const auto typeOf = [&](Tensor tensor) {
        return figures && figures->contains(tensor) ? figuresText(figures->at(tensor))
                                                    : tensorType(graph, shapes, tensor);
    };
    if (curve) {
        const std::span<const Edge> edges = scene.edgesOf(scene.curves[*curve]);
        return join(edges.first(std::min(mostEdges, edges.size())), "\n",
                    [&](const Edge& edge) {
                        return cat(tensorName(graph, edge.source), "  ", typeOf(edge.source), "\n  → ",
                                   opName(graph, edge.consumer));
                    }) +
               (edges.size() > mostEdges ? cat("\nand ", counted(edges.size() - mostEdges, "more edge")) : "");
    }
    if (box == noBox)
        return {};
    if (row && row->kind != RowKind::Parameter)
        return cat(row->kind == RowKind::Incoming ? "From " : "To ", opName(graph, row->op),
                   row->value.empty() ? "" : " and others", "\nSelect to draw these edges. Double-click to go there.");
    const OpId op = row ? row->op : scene.itemOf(box).op;
    const Captions& captions = scene.hierarchy->captions();
    if (const Weight* weight = captions.weight(op))
        return cat(weight->name, '\n', dtypeName(weight->dtype), ' ', shapeText(weight->shape),
                   "\nDouble-click for its value.");
    if (const SignatureKey* key = op == noOp ? nullptr : captions.keyOfEnd(graph, op)) {
        const Op& end = graph.op(op);
        const Tensor tensor = end.kind == OpKind::Result && !end.inputs.empty() ? end.inputs[0] : Tensor{op, 0};
        return cat(key->isInput ? "Input " : "Output ", key->name, '\n', tensorName(graph, tensor), "  ",
                   typeOf(tensor));
    }
    if (op != noOp)
        return cat(opName(graph, op), '\n', graph.op(op).type, "  ", graph.portCount(op) > 0 ? typeOf({op, 0}) : "");
    return cat(scene.hierarchy->key(scene.boxes[box].item), '\n',
               counted(scene.hierarchy->opCount(scene.boxes[box].item), "op"), ". Double-click to ",
               scene.boxes[box].open ? "close." : "open.");
}

std::vector<OutputHandle> handlesOf(const Scene& scene, BoxId box)
{
    constexpr int mostHandles = 6;
    const OpId op = box == noBox ? noOp : scene.itemOf(box).op;
    const int count = op == noOp ? 0 : std::min(mostHandles, scene.graph().portCount(op));
    const bool runsDown = scene.hierarchy->options().flow == Flow::Down;
    std::vector<OutputHandle> handles;
    for (int port = 0; port < count; ++port) {
        const double offset = (port - (count - 1) / 2.0) * 12;
        handles.push_back({{op, port}, exitOf(scene, box) + (runsDown ? QPointF(offset, 0) : QPointF(0, offset))});
    }
    return handles;
}

BoxId boxBeside(const Scene& scene, BoxId box, QPointF direction)
{
    const QRectF rect = scene.boxes[box].rect;
    const double along = scene.hierarchy->options().flow == Flow::Down ? direction.y() : direction.x();
    std::vector<BoxId> candidates;
    if (along != 0)
        for (const Curve& curve : scene.curves)
            if ((along > 0 ? curve.from : curve.to) == box)
                candidates.push_back(along > 0 ? curve.to : curve.from);
    if (candidates.empty()) {
        constexpr double reach = 1500;
        candidates = scene.faceIndex.find(rect.adjusted(-reach, -reach, reach, reach));
        std::erase_if(candidates, [&](BoxId other) {
            return QPointF::dotProduct(scene.boxes[other].rect.center() - rect.center(), direction) < 20;
        });
    }
    const auto nearest = std::ranges::min_element(candidates, {}, [&](BoxId other) {
        const QPointF offset = scene.boxes[other].rect.center() - rect.center();
        return offset.manhattanLength() +
               (along == 0 ? 4 : 0) * std::abs(QPointF::dotProduct(offset, direction.transposed()));
    });
    return nearest == candidates.end() ? noBox : *nearest;
}
} // namespace graft
