#include "model/shapes/rules/reductions.h"

// Ops that sum up, choose or count along axes or segments.
#include "model/base/text.h"
#include "model/shapes/pattern_rule.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace graft {
namespace {
void listDifferenceRule(ShapeContext& context)
{
    const std::optional<Dims> all = context.integers(0);
    const std::optional<Dims> unwanted = context.integers(1);
    const DType type = context.op().attr("T").type();
    const bool isKnown = !context.isImport() && all && unwanted && (type == tf::DT_INT32 || type == tf::DT_INT64);
    Numbers kept;
    Dims places;
    for (std::int64_t at = 0; isKnown && at < std::ssize(*all); ++at) {
        if (std::ranges::count(*unwanted, (*all)[at]) == 0) {
            kept.push_back(context.fact(0).values[at]);
            places.push_back(at);
        }
    }
    context.set(0, Dims{isKnown ? std::ssize(places) : unknownDim}, std::move(kept));
    context.set(1, Dims{isKnown ? std::ssize(places) : unknownDim}, dimsAsValues(places));
}

void reductionRule(ShapeContext& context)
{
    const Shape& shape = context.in(0);
    const std::optional<Dims> axes = context.integers(1);
    const bool keepsDims = context.flag("keep_dims");
    if (!shape)
        return;
    if (!axes) {
        if (keepsDims)
            context.set(0, unknownOfRank(std::ssize(*shape)));
        return;
    }
    std::vector<bool> reduced(shape->size());
    for (const std::int64_t axis : *axes)
        reduced[axisWithin(axis, shape->size())] = true;
    Dims dims;
    for (std::size_t axis = 0; axis < shape->size(); ++axis)
        if (!reduced[axis] || keepsDims)
            dims.push_back(reduced[axis] ? 1 : (*shape)[axis]);
    context.set(0, std::move(dims));
}

void argMaxRule(ShapeContext& context)
{
    Shape shape = context.in(0);
    const std::optional<std::int64_t> axis = context.integer(1);
    if (!shape)
        return;
    // At import, TensorFlow does not hold the axis against a scalar or a vector.
    if (!axis || (context.isImport() && shape->size() <= 1))
        shape = unknownOfRank(std::max<std::int64_t>(std::ssize(*shape) - 1, 0));
    else
        shape->erase(shape->begin() + axisWithin(*axis, shape->size()));
    context.set(0, std::move(shape));
}

void topKRule(ShapeContext& context)
{
    Shape shape = context.atLeast(0, 1);
    const std::int64_t count = context.op().type == "TopK" ? context.intAttr("k") : context.size(1);
    if (!shape)
        return;
    if (shape->back() >= 0 && count > shape->back())
        throw Mismatch(cat("it asks for the top ", count, " of ", shape->back()));
    shape->back() = count;
    context.set(0, shape);
    context.set(1, shape);
}
} // namespace

void addReductionRules(RuleTable& table)
{
    table.add("All Any EuclideanNorm Max Mean Min Prod ReduceJoin Sum", reductionRule);
    table.add("ArgMax ArgMin", argMaxRule);
    table.add("TopK TopKV2", topKRule);
    table.add("InTopK InTopKV2", "[b,?] [b] -> [b]");
    table.add("NthElement", [](ShapeContext& context) {
        const std::int64_t index = context.size(1);
        const Shape& shape = context.atLeast(0, 1);
        if (shape && shape->back() >= 0 && index >= shape->back())
            throw Mismatch(cat("a dimension of ", shape->back(), " has no index ", index));
        context.set(0, shape ? subShape(shape, 0, std::ssize(*shape) - 1) : shape);
    });
    table.add("L2Loss ToBool", "-> []");
    table.add("SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum", "[?,X] -> [?,X]");
    table.add("SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum", "[?,X] [n] [n] -> [?,X]");
    table.add("SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2", runTimeRule("[?,X] -> [$2,X]"));
    table.add("SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad SparseSegmentMeanWithNumSegments "
              "SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments",
              "[?,X] [n] [n] -> [$3,X]");
    table.add("UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
              [](ShapeContext& context) {
                  if (const Shape& ids = context.in(1); ids && (context.in(0) || !context.isImport())) {
                      sameShape(subShape(context.in(0), 0, std::ssize(*ids)), ids);
                      context.set(0, concatShapes(Dims{context.size(2)}, subShape(context.in(0), std::ssize(*ids))));
                  }
              });
    table.add("Unique UniqueWithCounts", "[X] -> [?] [X] [?]");
    table.add("ListDiff", listDifferenceRule);
    table.add("Bincount", "-> [$1]");
    table.add("HistogramFixedWidth", [](ShapeContext& context) {
        context.requireValuesFrom(2, 1);
        context.set(0, Dims{context.size(2)});
    });
    table.add("DenseBincount", [](ShapeContext& context) {
        const std::int64_t bins = context.size(1);
        if (const Shape& shape = context.in(0); shape && !shape->empty() && (bins >= 0 || !context.isImport()))
            context.set(0, concatShapes(subShape(shape, 0, std::ssize(*shape) - 1), Dims{bins}));
    });
    table.add("LowerBound UpperBound", "_ [X] -> [X]");
    table.add("CTCLoss CTCLossV2", "[t,b,c] [n,?] [n] [b] -> [b] [t,b,c]");
    table.add("CTCBeamSearchDecoder", [](ShapeContext& context) {
        const std::int64_t paths = context.outputCount() / 3;
        const std::array shapes{Dims{unknownDim, 2}, Dims{unknownDim}, Dims{2},
                                Dims{sameDim(context.ranked(0, 3)[1], context.length(1)), paths}};
        for (int port = 0; paths > 0 && port <= 3 * paths; ++port)
            context.set(port, shapes[port / paths]);
    });
    table.add("CTCGreedyDecoder", "[?,b,?] [b] -> [?,2] [?] [2] [b,1]");
}
} // namespace graft
