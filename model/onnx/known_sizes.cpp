#include "model/onnx/known_sizes.h"

#include "model/graph/calls.h"
#include "model/onnx/place.h"
#include "model/shapes/dims.h"

namespace graft::onnx {
namespace {
std::int64_t primeAfter(std::int64_t number)
{
    for (std::int64_t divisor = 2, next = number + 1;; ++divisor) {
        if (divisor * divisor > next)
            return next;
        if (next % divisor == 0) {
            ++next;
            divisor = 1;
        }
    }
}

Model withOp(Model model, OpId id, Op op)
{
    const std::vector<OpChange> change{{id, model.top.record(id), std::make_shared<const Op>(std::move(op))}};
    model.top.apply(change, Direction::Forward);
    return model;
}

Model withInputShape(const Model& model, OpId id, const Dims& shape)
{
    return withOp(model, id, makePlaceholder(model.top.op(id).name, model.top.dtype({id, 0}), shape));
}

/// In an old file, the shape of a scalar stands for any.
Model withScalars(Model model, const std::vector<OpId>& inputs)
{
    const auto header = std::make_shared<tf::GraphDef>();
    header->mutable_versions()->set_producer(lastVersionWithoutScalars + 1);
    model.graphHeader = header;
    for (const OpId id : inputs)
        model = withInputShape(model, id, {});
    return model;
}

bool readersTakeRank(const Model& model, OpId id, std::size_t rank, std::size_t conflicts, const Progress& progress)
{
    const Model tried = rank == 0 ? withScalars(model, {id}) : withInputShape(model, id, Dims(rank, unknownDim));
    return shapesOf(tried, {}, progress).conflicts().size() <= conflicts;
}

/// 0 also if they take none.
int leastRankForReaders(const Model& model, OpId id, std::size_t conflicts, const Progress& progress)
{
    constexpr int mostTried = 5;
    for (int rank = 0; rank <= mostTried; ++rank)
        if (readersTakeRank(model, id, rank, conflicts, progress))
            return rank;
    return 0;
}

/// The shape of the one tensor that a loop's items make, if it only sets them in a list of a known length.
Shape shapeOfStacked(Place& place, Tensor list)
{
    const Graph& graph = place.graph;
    const Op& loop = graph.op(list.op);
    const Function* body = place.model.library.find(loop.attr("body").func().name());
    if (!isWhile(loop) || !body || list.port >= std::ssize(loop.inputs))
        return std::nullopt;
    const FunctionInterface ends(*body);
    const Op& maker = graph.op(behindIdentities(graph, loop.inputs[list.port]).op);
    if (maker.type != "TensorListReserve" || maker.dataInputs().size() != 2 || list.port >= std::ssize(ends.results) ||
        ends.results[list.port] == noOp || ends.arguments.size() != ends.results.size())
        return std::nullopt;
    const Op& next =
        body->body.op(behindIdentities(body->body, body->body.op(ends.results[list.port]).inputs.at(0)).op);
    if (next.type != "TensorListSetItem" || next.dataInputs().size() != 3 ||
        next.attr("resize_if_index_out_of_bounds").b() ||
        behindIdentities(body->body, next.inputs[0]).op != ends.arguments[list.port])
        return std::nullopt;
    const std::optional<Dims> length = place.sampleIntegersOf(maker.inputs[1]);
    Shape shape = place.inside(list.op, body->name())->sampleShapeOf(next.inputs[2]);
    if (!shape || !length || length->size() != 1 || length->front() < 0)
        return std::nullopt;
    shape->insert(shape->begin(), length->front());
    return shape;
}

/// Inference does not follow a list through a loop. This makes inputs of the ops that stack one, where that tells more.
bool tellStackedShapes(Model& model, const std::shared_ptr<const Shapes>& shapes)
{
    const Model before = model;
    Place place(before, "", shapes, shapes);
    for (const OpId id : before.top.nodes()) {
        const Op& op = before.top.op(id);
        if (op.type != "TensorListStack" || op.dataInputs().empty() || elementCount(shapes->of({id, 0})))
            continue;
        if (const Shape shape = shapeOfStacked(place, behindIdentities(before.top, op.inputs[0])))
            model = withInputShape(model, id, *shape);
    }
    return !model.top.hasSameRecords(before.top);
}
} // namespace

KnownSizes::KnownSizes(Model given, const std::vector<End>& inputs, const Progress& progress) : model(std::move(given))
{
    const auto inferred = [&](const Model& each) {
        return std::make_shared<const Shapes>(shapesOf(each, {}, progress));
    };
    shapes = inferred(model);
    std::vector<OpId> scalars;
    for (const End& input : inputs) {
        const OpId id = input.tensor.op;
        if (shapes->of(input.tensor) || !isPlaceholder(model.top.op(id)))
            continue;
        const Dims shape = input.declaredShape
                               ? *input.declaredShape
                               : Dims(leastRankForReaders(model, id, shapes->conflicts().size(), progress), unknownDim);
        if (shape.empty()) {
            scalars.push_back(id);
            continue;
        }
        if (!input.declaredShape && readersTakeRank(model, id, shape.size() + 1, shapes->conflicts().size(), progress))
            narrowed.insert(id);
        model = withInputShape(model, id, shape);
        shapes = inferred(model);
    }
    Model sampled = model;
    std::int64_t prime = sampleBatch;
    for (const End& input : inputs) {
        Shape shape = shapes->of(input.tensor);
        if (!shape || elementCount(shape) || !isPlaceholder(model.top.op(input.tensor.op)))
            continue;
        for (std::int64_t& size : *shape)
            if (size == unknownDim)
                size = &size == shape->data() ? sampleBatch : prime = primeAfter(prime + sampleBatch / 10);
        sampled = withInputShape(sampled, input.tensor.op, *shape);
    }
    samples = sampled.top.hasSameRecords(model.top) ? shapes : inferred(sampled);
    while (tellStackedShapes(sampled, samples))
        samples = inferred(sampled);
    declared = scalars.empty() ? samples : inferred(withScalars(sampled, scalars));
}
} // namespace graft::onnx
