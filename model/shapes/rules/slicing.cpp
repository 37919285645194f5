#include "model/shapes/rules/slicing.h"

// Slice and StridedSlice.
#include "model/base/text.h"

#include <algorithm>
#include <bit>

namespace graft {
namespace {
void sliceRule(ShapeContext& context)
{
    const std::int64_t rank =
        sameDim(context.in(0) ? std::ssize(*context.in(0)) : unknownDim, sameDim(context.length(1), context.length(2)));
    if (rank < 0 || rank > maxRank)
        return;
    Dims dims = context.ranked(0, rank);
    context.requireValuesFrom(2, unknownDim);
    // Where only some sizes are known, TensorFlow reads them as a shape.
    if (context.isImport() && !context.fact(2).isConstant()) {
        context.set(0, sameShape(context.asShape(2), unknownOfRank(rank)));
        return;
    }
    std::vector<AxisRange> ranges;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::int64_t start = context.dimAt(1, axis);
        const std::int64_t count =
            context.integerAt(2, axis) == -1 ? subtractDims(dims[axis], start) : context.dimAt(2, axis);
        if (!context.isImport() && dims[axis] >= 0 && start >= 0 &&
            start + std::max<std::int64_t>(count, 0) > dims[axis])
            throw Mismatch(cat("the slice ends past the ", dims[axis], " of axis ", axis));
        dims[axis] = count;
        ranges.push_back({start, count});
    }
    context.set(0, std::move(dims), slicedValues(context.fact(0), ranges));
}

/// The entries of a StridedSlice, each of which is a range, an index, a new axis or an ellipsis.
class SliceEntries {
public:
    SliceEntries(const ShapeContext& context, std::int64_t count) : m_context(context), m_count(count) {}

    [[nodiscard]] std::uint64_t mask(std::string_view key) const
    {
        return static_cast<std::uint64_t>(m_context.intAttr(key)) & ((std::uint64_t{1} << m_count) - 1);
    }

    [[nodiscard]] bool has(std::string_view key, int entry) const { return (mask(key) >> entry & 1) != 0; }

    [[nodiscard]] AxisRange index(int entry, std::int64_t dim) const
    {
        if (m_context.integerAt(3, entry).value_or(1) <= 0)
            m_context.refuseInput(3, cat("must be positive at ", entry, ", where a single index is taken"));
        const std::optional<std::int64_t> given = m_context.integerAt(1, entry);
        if (!given || dim < 0 || isHiddenFromImport())
            return {unknownDim, 1};
        if (*given < -dim || *given >= dim)
            throw Mismatch(cat("a dimension of ", dim, " has no index ", *given));
        return {*given < 0 ? *given + dim : *given, 1};
    }

    [[nodiscard]] AxisRange range(int entry, std::int64_t dim) const
    {
        if (m_context.integerAt(3, entry) == 0)
            m_context.refuseInput(3, cat("is 0 at ", entry));
        const std::int64_t stride = m_context.integerAt(3, entry).value_or(0);
        if (dim < 0 || stride == 0 || (isHiddenFromImport() && !(has("begin_mask", entry) && has("end_mask", entry))))
            return {0, unknownDim};
        // Going backwards, the range runs from the last index to before the first.
        const std::int64_t low = stride > 0 ? 0 : -1;
        const std::int64_t high = low + dim;
        const auto bound = [&](std::string_view key, int slot, std::int64_t whole) -> std::optional<std::int64_t> {
            if (has(key, entry))
                return whole;
            const std::optional<std::int64_t> given = m_context.integerAt(slot, entry);
            return given ? std::clamp(*given < 0 ? *given + dim : *given, low, high) : given;
        };
        const std::optional<std::int64_t> begin = bound("begin_mask", 1, stride > 0 ? low : high);
        const std::optional<std::int64_t> end = bound("end_mask", 2, stride > 0 ? high : low);
        if (!begin || !end)
            return {0, unknownDim};
        const std::int64_t span = std::max<std::int64_t>(stride > 0 ? *end - *begin : *begin - *end, 0);
        return {*begin, (span + std::abs(stride) - 1) / std::abs(stride), stride};
    }

private:
    /// TensorFlow uses the bounds only if it knows all of them.
    [[nodiscard]] bool isHiddenFromImport() const
    {
        return m_context.isImport() && !(m_context.fact(1).isConstant() && m_context.fact(2).isConstant());
    }

    const ShapeContext& m_context;
    std::int64_t m_count;
};

void stridedSliceRule(ShapeContext& context)
{
    constexpr int mostEntries = 32;
    const Shape& shape = context.in(0);
    const std::int64_t count = sameDim(context.length(1), sameDim(context.length(2), context.length(3)));
    if (!shape || count < 0 || count > mostEntries || (context.isImport() && !context.fact(3).isConstant()))
        return;
    const SliceEntries entries(context, count);
    const std::uint64_t ellipsis = entries.mask("ellipsis_mask");
    if (std::popcount(static_cast<std::uint32_t>(context.intAttr("ellipsis_mask"))) > 1)
        ShapeContext::refuseAttr("ellipsis_mask", "may mark only one ellipsis");
    const std::int64_t indexed = count - std::popcount(ellipsis | entries.mask("new_axis_mask"));
    context.atLeast(0, indexed);
    std::vector<AxisRange> ranges = wholeRanges(*shape);
    Dims dims;
    std::int64_t axis = 0;
    for (int entry = 0; entry < count; ++entry) {
        if (entries.has("ellipsis_mask", entry)) {
            for (std::int64_t left = std::ssize(*shape) - indexed; left > 0; --left)
                dims.push_back((*shape)[axis++]);
        } else if (entries.has("new_axis_mask", entry)) {
            dims.push_back(1);
        } else if (entries.has("shrink_axis_mask", entry)) {
            ranges[axis] = entries.index(entry, (*shape)[axis]);
            ++axis;
        } else {
            ranges[axis] = entries.range(entry, (*shape)[axis]);
            dims.push_back(ranges[axis++].count);
        }
    }
    context.set(0, concatShapes(dims, subShape(shape, axis)), slicedValues(context.fact(0), ranges));
}
} // namespace

void addSlicingRules(RuleTable& table)
{
    table.add("Slice", sliceRule);
    table.add("StridedSlice", stridedSliceRule);
    table.add("StridedSliceGrad", "-> [#0]");
    table.add("StridedSliceAssign TensorStridedSliceUpdate", "[X] -> [X]");
}
} // namespace graft
