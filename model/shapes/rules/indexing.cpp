// Gather, scatter, and sparse and ragged tensors.
#include "model/base/text.h"
#include "model/shapes/rule_table.h"

#include <algorithm>

namespace graft {
namespace {
Numbers gatheredValues(Site& site)
{
    const Numbers& given = site.fact(0).values;
    Numbers values;
    if (given.empty() || site.length(0) < 0)
        return values;
    if (!site.integers(0))
        site.goBeyondImport();
    for (const std::int64_t index : site.integers(1).value_or(Dims()))
        values.push_back(index >= 0 && index < std::ssize(given) ? given[index] : Number());
    return values;
}

void gatherRule(Site& site)
{
    const bool fromVariable = site.op().type == "ResourceGather";
    const Shape& source = fromVariable ? site.fact(0).contents : site.in(0);
    const Shape& indices = site.in(1);
    if (!source || !indices)
        return;
    std::int64_t batch = site.intAttr("batch_dims");
    batch += batch < 0 ? std::ssize(*indices) : 0;
    if (batch < 0 || batch > std::ssize(*indices))
        return;
    const std::optional<std::int64_t> givenAxis = site.op().type == "GatherV2" ? site.integer(2) : batch;
    if (!givenAxis) {
        site.set(0, unknownOfRank(std::ssize(*source) + std::ssize(*indices) - 1 - batch));
        return;
    }
    const int axis = axisWithin(*givenAxis, source->size());
    site.set(
        0, concatShapes(concatShapes(subShape(source, 0, axis), subShape(indices, batch)), subShape(source, axis + 1)),
        gatheredValues(site));
}

void gatherNdRule(Site& site)
{
    const Shape& source = site.op().type == "GatherNd" ? site.in(0) : site.fact(0).contents;
    const Shape& indices = site.atLeast(1, 1);
    if (!source || !indices || indices->back() < 0)
        return;
    if (indices->back() > std::ssize(*source))
        throw Mismatch(cat("each index has ", indices->back(), " parts, too many for ", shapeText(source)));
    site.set(0, concatShapes(subShape(indices, 0, std::ssize(*indices) - 1), subShape(source, indices->back())));
}

void oneHotRule(Site& site)
{
    Shape shape = site.in(0);
    if (!shape || site.intAttr("axis") < -1 || site.intAttr("axis") > std::ssize(*shape))
        return;
    shape->insert(shape->begin() + axisWithin(site.intAttr("axis"), shape->size() + 1), site.dimAt(1));
    site.set(0, std::move(shape));
}

void sparseMatMulRule(Site& site)
{
    const std::int64_t rows = site.dimAt(2, site.flag("adjoint_a") ? 1 : 0);
    site.set(0, Dims{rows, site.ranked(3, 2)[site.flag("adjoint_b") ? 0 : 1]});
}

void setOperationRule(Site& site)
{
    std::int64_t rank = unknownDim;
    if (site.op().type.starts_with("Sparse"))
        rank = site.length(2);
    else if (const Shape& dense = site.in(0) || site.op().type != "DenseToDenseSetOperation" ? site.in(0) : site.in(1))
        rank = std::ssize(*dense);
    site.set(0, Dims{unknownDim, rank});
    site.set(1, Dims{unknownDim});
    site.set(2, Dims{rank});
}

void raggedGatherRule(Site& site)
{
    for (int port = 0; port + 1 < site.outputCount(); ++port)
        site.set(port, Dims{unknownDim});
    if (site.outputCount() > 0)
        site.set(site.outputCount() - 1, concatShapes(Dims{unknownDim}, subShape(site.in(site.inputCount() - 2), 1)));
}

void raggedToDenseRule(Site& site)
{
    const auto& partitions = site.op().attr("row_partition_types").list().s();
    const std::int64_t levels =
        std::ranges::count_if(partitions, [](const std::string& type) { return type != "FIRST_DIM_SIZE"; });
    site.set(0, sameShape(site.asShape(0), concatShapes(unknownOfRank(levels + 1), subShape(site.in(1), 1))));
}
} // namespace

void addIndexingRules(RuleTable& table)
{
    table.add("Gather GatherV2 ResourceGather", gatherRule);
    table.add("GatherNd ResourceGatherNd", gatherNdRule);
    table.add("OneHot", oneHotRule);
    table.add("Where",
              [](Site& site) { site.set(0, Dims{unknownDim, site.in(0) ? std::ssize(*site.in(0)) : unknownDim}); });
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
    table.add("RaggedRange", [](Site& site) {
        const bool allScalars = site.in(0) == Dims() && site.in(1) == Dims() && site.in(2) == Dims();
        const std::int64_t rows = sameDim(site.length(0), sameDim(site.length(1), site.length(2)));
        site.set(0, Dims{addDims(allScalars ? 1 : rows, 1)});
        site.set(1, Dims{unknownDim});
    });
}
} // namespace graft
