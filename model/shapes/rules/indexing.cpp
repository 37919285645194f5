#include "model/shapes/rules/indexing.h"

// Gather, scatter, and sparse and ragged tensors.
#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
Numbers gatheredValues(ShapeContext& context)
{
    const Numbers& given = context.fact(0).values;
    Numbers values;
    if (given.empty() || context.length(0) < 0)
        return values;
    if (!context.integers(0))
        context.goBeyondImport();
    for (const std::int64_t index : context.integers(1).value_or(Dims()))
        values.push_back(index >= 0 && index < std::ssize(given) ? given[index] : Number());
    return values;
}

void gatherRule(ShapeContext& context)
{
    const bool fromVariable = context.op().type == "ResourceGather";
    const Shape& source = fromVariable ? context.fact(0).contents : context.in(0);
    const Shape& indices = context.in(1);
    if (!source || !indices)
        return;
    std::int64_t batch = context.intAttr("batch_dims");
    batch += batch < 0 ? std::ssize(*indices) : 0;
    if (batch < 0 || batch > std::ssize(*indices))
        return;
    const std::optional<std::int64_t> givenAxis = context.op().type == "GatherV2" ? context.integer(2) : batch;
    if (!givenAxis) {
        context.set(0, unknownOfRank(std::ssize(*source) + std::ssize(*indices) - 1 - batch));
        return;
    }
    const int axis = axisWithin(*givenAxis, source->size());
    context.set(
        0, concatShapes(concatShapes(subShape(source, 0, axis), subShape(indices, batch)), subShape(source, axis + 1)),
        gatheredValues(context));
}

void gatherNdRule(ShapeContext& context)
{
    const Shape& source = context.op().type == "GatherNd" ? context.in(0) : context.fact(0).contents;
    const Shape& indices = context.atLeast(1, 1);
    if (!source || !indices || indices->back() < 0)
        return;
    if (indices->back() > std::ssize(*source))
        throw Mismatch(cat("each index has ", indices->back(), " parts, too many for ", shapeText(source)));
    context.set(0, concatShapes(subShape(indices, 0, std::ssize(*indices) - 1), subShape(source, indices->back())));
}

void oneHotRule(ShapeContext& context)
{
    Shape shape = context.in(0);
    if (!shape || context.intAttr("axis") < -1 || context.intAttr("axis") > std::ssize(*shape))
        return;
    shape->insert(shape->begin() + axisWithin(context.intAttr("axis"), shape->size() + 1), context.dimAt(1));
    context.set(0, std::move(shape));
}

void sparseMatMulRule(ShapeContext& context)
{
    const std::int64_t rows = context.dimAt(2, context.flag("adjoint_a") ? 1 : 0);
    context.set(0, Dims{rows, context.ranked(3, 2)[context.flag("adjoint_b") ? 0 : 1]});
}

void setOperationRule(ShapeContext& context)
{
    std::int64_t rank = unknownDim;
    if (context.op().type.starts_with("Sparse"))
        rank = context.length(2);
    else if (const Shape& dense =
                 context.in(0) || context.op().type != "DenseToDenseSetOperation" ? context.in(0) : context.in(1))
        rank = std::ssize(*dense);
    context.set(0, Dims{unknownDim, rank});
    context.set(1, Dims{unknownDim});
    context.set(2, Dims{rank});
}

void raggedGatherRule(ShapeContext& context)
{
    for (int port = 0; port + 1 < context.outputCount(); ++port)
        context.set(port, Dims{unknownDim});
    if (context.outputCount() > 0)
        context.set(context.outputCount() - 1,
                    concatShapes(Dims{unknownDim}, subShape(context.in(context.inputCount() - 2), 1)));
}

void raggedToDenseRule(ShapeContext& context)
{
    const auto& partitions = context.op().attr("row_partition_types").list().s();
    const std::int64_t levels =
        std::ranges::count_if(partitions, [](const std::string& type) { return type != "FIRST_DIM_SIZE"; });
    context.set(0, sameShape(context.asShape(0), concatShapes(unknownOfRank(levels + 1), subShape(context.in(1), 1))));
}
} // namespace

void addIndexingRules(RuleTable& table)
{
    table.add("Gather GatherV2 ResourceGather", gatherRule);
    table.add("GatherNd ResourceGatherNd", gatherNdRule);
    table.add("OneHot", oneHotRule);
    table.add("Where", [](ShapeContext& context) {
        context.set(0, Dims{unknownDim, context.in(0) ? std::ssize(*context.in(0)) : unknownDim});
    });
    table.add("ScatterNd", "-> [#2]");
    table.add("TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate InplaceAdd "
              "InplaceSub InplaceUpdate ScatterNdNonAliasingAdd",
              "[X] -> [X]");

    table.add("SparseToDense", "-> [#1]");
    table.add("SparseTensorDenseMatMul", sparseMatMulRule);
    table.add("SparseTensorDenseAdd", "_ _ _ [X] -> [X]");
    table.add("SparseReshape", "[n,?] _ [r] -> [n,r] [r]");
    table.add("SparseReorder", "[I] [V] -> [I] [V]");
    table.add("SparseFillEmptyRows", "[n,?] _ [r] -> [?,r] [?] [$2] [n]");
    table.add("SparseFillEmptyRowsGrad", "[n] -> [n] []");
    table.add("SparseSlice", "_ _ [r] -> [?,r] [?] [r]");
    table.add("SerializeSparse", "-> [3]");
    table.add("SerializeManySparse", "-> [?,3]");
    table.add("RaggedFillEmptyRows", "-> [?] [?] [$2] [?]");
    table.add("SparseAdd", "_ _ [r] -> [?,r] [?] [r]");
    table.add("SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul SparseSoftmax", "[n,?] -> [n]");
    table.add("SparseCross SparseCrossV2 SparseCrossHashed", "-> [?,2] [?] [2]");
    table.add("SparseConcat", "[?,r] -> [?,r] [?] [r]");
    table.add("DeserializeSparse DeserializeManySparse TakeManySparseFromTensorsMap RaggedTensorToSparse",
              "-> [?,?] [?]");
    table.add("DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation", setOperationRule);
    table.add("RaggedGather", raggedGatherRule);
    table.add("RaggedTensorToTensor", raggedToDenseRule);
    table.add("RaggedRange", [](ShapeContext& context) {
        const bool allScalars = context.in(0) == Dims() && context.in(1) == Dims() && context.in(2) == Dims();
        const std::int64_t rows = sameDim(context.length(0), sameDim(context.length(1), context.length(2)));
        context.set(0, Dims{addDims(allScalars ? 1 : rows, 1)});
        context.set(1, Dims{unknownDim});
    });
}
} // namespace graft
