#include "model/shapes/fact.h"

#include <algorithm>

namespace graft {
bool Fact::isConstant() const
{
    return folding != ImportFolding::ShapeOnly && elementCount(shape) == std::ssize(values) &&
           std::ranges::all_of(values, [](const Number& value) { return value.has_value(); });
}

Fact eitherFact(const Fact& a, const Fact& b)
{
    Fact fact{eitherShape(a.shape, b.shape), {}, eitherShape(a.contents, b.contents)};
    if (a.contentType == b.contentType)
        fact.contentType = a.contentType;
    if (a.shape == b.shape && a.values == b.values)
        fact.values = a.values;
    return fact;
}

std::vector<AxisRange> wholeRanges(const Dims& dims)
{
    std::vector<AxisRange> ranges;
    ranges.reserve(dims.size());
    for (const std::int64_t dim : dims)
        ranges.push_back({0, dim});
    return ranges;
}

Numbers slicedValues(const Fact& fact, std::span<const AxisRange> ranges)
{
    if (fact.values.empty() || fact.shape->size() != ranges.size())
        return {};
    std::vector<std::int64_t> offsets{0};
    for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
        const auto [start, count, stride] = ranges[axis];
        const std::int64_t dim = (*fact.shape)[axis];
        std::vector<std::int64_t> longer;
        for (const std::int64_t offset : offsets) {
            for (std::int64_t taken = 0, index = start; taken < count; ++taken, index += stride) {
                if (index < 0 || index >= dim)
                    return {};
                longer.push_back(offset * dim + index);
            }
        }
        offsets = std::move(longer);
    }
    Numbers values;
    for (const std::int64_t offset : offsets)
        values.push_back(fact.values[offset]);
    return values;
}

Numbers dimsAsValues(const Dims& dims)
{
    Numbers values;
    values.reserve(dims.size());
    for (const std::int64_t dim : dims)
        values.push_back(dim < 0 ? Number() : static_cast<double>(dim));
    return values;
}
} // namespace graft
