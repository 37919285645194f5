#include "model/shapes/rules/indexing.h"

// Gather, scatter, and sparse and ragged tensors.
#include "model/base/text.h"
#include "model/shapes/handles.h"
#include "model/shapes/pattern_rule.h"

#include <algorithm>

namespace graft {
namespace {
Numbers gatheredValues(const ShapeContext& context)
{
    const Numbers& given = context.fact(0).values;
    Numbers values;
    if (given.empty() || context.length(0) < 0)
        return values;
    for (const std::int64_t index : context.integers(1).value_or(Dims()))
        values.push_back(index >= 0 && index < std::ssize(given) ? given[index] : Number());
    return values;
}

void gatherRule(ShapeContext& context)
{
    const bool fromVariable = context.op().type == "ResourceGather";
    const Shape& source = fromVariable ? contentsOf(context, "dtype") : context.in(0);
    const Shape& indices = context.in(1);
    std::int64_t batch = fromVariable ? context.intAttrFrom("batch_dims", 0) : context.intAttr("batch_dims");
    const std::optional<std::int64_t> givenAxis = context.op().type == "GatherV2" ? context.integer(2) : batch;
    if (source && givenAxis)
        static_cast<void>(axisWithin(*givenAxis, source->size()));
    if (indices && givenAxis)
        context.atLeast(1, std::abs(batch));
    if (!source || !indices || (batch < 0 && !givenAxis))
        return;
    batch += batch < 0 ? std::ssize(*indices) : 0;
    if (givenAxis && !fromVariable)
        context.atLeast(0, batch + 1);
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
    const Shape& source = context.op().type == "GatherNd" ? context.in(0) : contentsOf(context, "dtype");
    const Shape& indices = context.atLeast(1, 1);
    if (!source || !indices || indices->back() < 0)
        return;
    if (indices->back() > std::ssize(*source))
        throw Mismatch(cat("each index has ", indices->back(), " parts, too many for ", shapeText(source)));
    context.set(0, concatShapes(subShape(indices, 0, std::ssize(*indices) - 1), subShape(source, indices->back())));
}

/// `target` takes the updates in the slot after the indices, at the places that those spell.
void checkScatterNd(const ShapeContext& context, const Shape& target, int indicesSlot)
{
    const Shape& indices = context.atLeast(indicesSlot, 1);
    const Shape& updates = context.in(indicesSlot + 1);
    if (elementCount(target) == 0 && (elementCount(indices) > 0 || elementCount(updates) > 0))
        throw Mismatch("an empty tensor has no place for updates");
    if (!indices || !updates || updates->empty() || indices->back() < 0)
        return;
    const std::int64_t outer = std::ssize(*indices) - 1;
    sameShape(subShape(indices, 0, outer), subShape(updates, 0, outer));
    sameShape(subShape(target, indices->back()), subShape(updates, outer));
}

/// The updates are a scalar, or a row of the variable for each index.
void scatterRule(ShapeContext& context)
{
    const bool isResource = context.op().type.starts_with("Resource");
    const Shape& variable = isResource ? contentsOf(context, "dtype") : context.in(0);
    if (context.in(2) != Dims())
        context.shaped(2, concatShapes(context.in(1), subShape(variable, 1)));
    context.set(0, variable);
}

void addScatterRules(RuleTable& table)
{
    table.add("ScatterNd", [](ShapeContext& context) {
        checkScatterNd(context, context.asShape(2), 0);
        context.set(0, context.asShape(2));
    });
    table.add("TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate ScatterNdAdd "
              "ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate ScatterNdNonAliasingAdd",
              [](ShapeContext& context) {
                  checkScatterNd(context, context.in(0), 1);
                  context.set(0, context.in(0));
              });
    table.add("ResourceScatterNdAdd ResourceScatterNdMax ResourceScatterNdMin ResourceScatterNdSub "
              "ResourceScatterNdUpdate",
              [](ShapeContext& context) { checkScatterNd(context, uncheckedContentsOf(context, 0, "T"), 1); });
    table.add("ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul ScatterSub ScatterUpdate ResourceScatterAdd "
              "ResourceScatterDiv ResourceScatterMax ResourceScatterMin ResourceScatterMul ResourceScatterSub "
              "ResourceScatterUpdate",
              scatterRule);
    table.add("InplaceAdd InplaceSub InplaceUpdate", "[X] -> [X]");
}

void oneHotRule(ShapeContext& context)
{
    const std::int64_t axis = context.intAttrFrom("axis", -1);
    const std::int64_t depth = context.size(1);
    Shape shape = context.in(0);
    if (!shape || axis > std::ssize(*shape))
        return;
    shape->insert(shape->begin() + axisWithin(axis, shape->size() + 1), depth);
    context.set(0, std::move(shape));
}

void sparseMatMulRule(ShapeContext& context)
{
    Dims a = *sameShape(context.asShape(2), unknownOfRank(2));
    Dims b = context.ranked(3, 2);
    if (context.flag("adjoint_a"))
        std::swap(a[0], a[1]);
    if (context.flag("adjoint_b"))
        std::swap(b[0], b[1]);
    sameDim(a[1], b[0]);
    context.set(0, Dims{a[0], b[1]});
}

void fillEmptyRowsRule(ShapeContext& context)
{
    const Dims indices = *context.shaped(0, Dims{context.length(1), context.length(2)});
    context.set(0, Dims{unknownDim, context.length(2)});
    context.set(1, Dims{unknownDim});
    context.set(2, Dims{context.dimAt(2)});
    context.set(3, Dims{context.isImport() ? context.ranked(0, 2)[0] : indices[0]});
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
    context.set(
        0, sameShape(context.asShapeOrUnknown(0), concatShapes(unknownOfRank(levels + 1), subShape(context.in(1), 1))));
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
    addScatterRules(table);

    table.add("SparseToDense", "-> [#1]");
    table.add("SparseTensorDenseMatMul", sparseMatMulRule);
    table.add("SparseTensorDenseAdd", "_ _ _ [X] -> [X]");
    table.add("SparseReshape", "[n,?] _ [r] -> [n,r] [r]");
    table.add("SparseReorder", "[I] [V] -> [I] [V]");
    table.add("SparseFillEmptyRows", fillEmptyRowsRule);
    table.add("SparseFillEmptyRowsGrad", "[n] -> [n] []");
    table.add("SparseSlice", runTimeRule("_ _ [r] -> [?,r] [?] [r]"));
    table.add("SerializeSparse", "-> [3]");
    table.add("SerializeManySparse", "-> [?,3]");
    table.add("RaggedFillEmptyRows", "-> [?]");
    table.add("SparseAdd", "_ _ [r] -> [?,r] [?] [r]");
    table.add("SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul", "[n,?] -> [n]");
    table.add("SparseSoftmax", "_ [n] -> [n]");
    table.add("SparseCross SparseCrossV2 SparseCrossHashed", "-> [?,2] [?] [2]");
    table.add("SparseConcat", runTimeRule("[?,r] -> [?,r] [?] [r]"));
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
