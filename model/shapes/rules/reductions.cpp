// Ops that sum up, choose or count along axes or segments.
#include "model/base/text.h"
#include "model/shapes/rule_table.h"

#include <algorithm>

namespace graft {
namespace {
/// The product of a shape is how graphs count elements.
Numbers productOfValues(const Site& site)
{
    const std::optional<Dims> factors = site.op().type == "Prod" ? site.integers(0) : std::nullopt;
    const DType type = site.op().attr("T").type();
    if (!factors || (type != tf::DT_INT32 && type != tf::DT_INT64))
        return {};
    const std::int64_t product = productOf(*factors);
    return type == tf::DT_INT32 && product > INT32_MAX ? Numbers() : dimsAsValues({product});
}

void reductionRule(Site& site)
{
    const Shape& shape = site.in(0);
    const std::optional<Dims> axes = site.integers(1);
    const bool keepsDims = site.flag("keep_dims");
    if (!shape)
        return;
    if (!axes) {
        if (keepsDims)
            site.set(0, unknownOfRank(std::ssize(*shape)));
        return;
    }
    std::vector<bool> reduced(shape->size());
    for (const std::int64_t axis : *axes)
        reduced[axisWithin(axis, shape->size())] = true;
    Dims dims;
    for (std::size_t axis = 0; axis < shape->size(); ++axis)
        if (!reduced[axis] || keepsDims)
            dims.push_back(reduced[axis] ? 1 : (*shape)[axis]);
    site.set(0, std::move(dims), productOfValues(site));
}

void argMaxRule(Site& site)
{
    Shape shape = site.in(0);
    const std::optional<std::int64_t> axis = site.integer(1);
    if (!shape)
        return;
    if (shape->size() <= 1 || !axis)
        shape = unknownOfRank(std::max<std::int64_t>(std::ssize(*shape) - 1, 0));
    else
        shape->erase(shape->begin() + axisWithin(*axis, shape->size()));
    site.set(0, std::move(shape));
}

void topKRule(Site& site)
{
    Shape shape = site.atLeast(0, 1);
    const std::int64_t count = site.op().type == "TopK" ? site.intAttr("k") : site.dimAt(1);
    if (!shape)
        return;
    if (shape->back() >= 0 && count > shape->back())
        throw Mismatch(cat("it asks for the top ", count, " of ", shape->back()));
    shape->back() = count;
    site.set(0, shape);
    site.set(1, shape);
}
} // namespace

void addReductionRules(RuleTable& table)
{
    table.add("All Any EuclideanNorm Max Mean Min Prod ReduceJoin Sum", reductionRule);
    table.add("ArgMax ArgMin", argMaxRule);
    table.add("TopK TopKV2", topKRule);
    table.add("InTopK InTopKV2", "[b,?] [b] -> [b]");
    table.add("NthElement", "[B,?] -> [B]");
    table.add("L2Loss", "-> []");
    table.add("SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN "
              "SparseSegmentSum",
              "[?,X] -> [?,X]");
    table.add("SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2", "[?,X] -> [$2,X]");
    table.add("SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad SparseSegmentMeanWithNumSegments "
              "SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments",
              "[?,X] -> [$3,X]");
    table.add("UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum", [](Site& site) {
        if (const Shape& ids = site.in(1)) {
            sameShape(subShape(site.in(0), 0, std::ssize(*ids)), ids);
            site.set(0, concatShapes(Dims{site.dimAt(2)}, subShape(site.in(0), std::ssize(*ids))));
        }
    });
    table.add("Unique UniqueWithCounts", "[X] -> [?] [X] [?]");
    table.add("ListDiff", "-> [?]");
    table.add("Bincount", "-> [$1]");
    table.add("HistogramFixedWidth", "-> [$2]");
    table.add("DenseBincount", [](Site& site) {
        if (const Shape& shape = site.in(0))
            site.set(0, concatShapes(subShape(shape, 0, std::ssize(*shape) - 1), Dims{site.dimAt(1)}));
    });
    table.add("LowerBound UpperBound", "[?,?] [b,n] -> [b,n]");
    table.add("CTCLoss CTCLossV2", "[t,b,c] -> [b] [t,b,c]");
    table.add("CTCGreedyDecoder", "[?,b,?] -> [?,2] [?] [2] [b,1]");
}
} // namespace graft
