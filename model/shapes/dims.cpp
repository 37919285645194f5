#include "model/shapes/dims.h"

#include "model/base/text.h"

#include <algorithm>
#include <numeric>

namespace graft {
std::int64_t addDims(std::int64_t a, std::int64_t b)
{
    return a < 0 || b < 0 || a > maxDim - b ? unknownDim : a + b;
}

std::int64_t multiplyDims(std::int64_t a, std::int64_t b)
{
    if (a == 0 || b == 0)
        return 0;
    return a < 0 || b < 0 || a > maxDim / b ? unknownDim : a * b;
}

std::int64_t productOf(std::span<const std::int64_t> dims)
{
    return std::accumulate(dims.begin(), dims.end(), std::int64_t{1}, multiplyDims);
}

std::int64_t subtractDims(std::int64_t a, std::int64_t b)
{
    if (a < 0 || b < 0)
        return unknownDim;
    if (b > a)
        throw Mismatch(cat(b, " cannot be taken off a dimension of ", a));
    return a - b;
}

std::int64_t divideEvenly(std::int64_t dim, std::int64_t parts)
{
    if (dim < 0 || parts <= 0)
        return unknownDim;
    if (dim % parts != 0)
        throw Mismatch(cat(dim, " is not a multiple of ", parts));
    return dim / parts;
}

std::int64_t sameDim(std::int64_t a, std::int64_t b)
{
    if (a >= 0 && b >= 0 && a != b)
        throw Mismatch(cat("the dimensions ", a, " and ", b, " must be equal"));
    return std::max(a, b);
}

Shape sameShape(const Shape& a, const Shape& b)
{
    if (!a || !b)
        return a ? a : b;
    if (!compatible(a, b))
        throw Mismatch(cat(shapeText(a), " and ", shapeText(b), " must be equal"));
    Dims dims = *a;
    std::ranges::transform(dims, *b, dims.begin(), std::ranges::max);
    return dims;
}

Shape broadcastShapes(const Shape& a, const Shape& b)
{
    if (!a || !b)
        return std::nullopt;
    const Dims& shorter = a->size() < b->size() ? *a : *b;
    Dims dims = a->size() < b->size() ? *b : *a;
    for (auto dim = dims.end() - std::ssize(shorter); const std::int64_t other : shorter) {
        // TensorFlow draws no conclusion from a size of 0 beside an unknown one.
        if (*dim == 1 || (*dim < 0 && other > 1) || (*dim == 0 && other < 0))
            *dim = other;
        else if (*dim >= 0 && other >= 0 && other != 1 && other != *dim)
            throw Mismatch(cat(shapeText(a), " and ", shapeText(b), " do not broadcast"));
        ++dim;
    }
    return dims;
}

Shape eitherShape(const Shape& a, const Shape& b)
{
    if (!a || !b || a->size() != b->size())
        return std::nullopt;
    Dims dims = *a;
    std::ranges::transform(dims, *b, dims.begin(),
                           [](std::int64_t x, std::int64_t y) { return x == y ? x : unknownDim; });
    return dims;
}

Shape concatShapes(const Shape& a, const Shape& b)
{
    if (!a || !b)
        return std::nullopt;
    Dims dims = *a;
    dims.insert(dims.end(), b->begin(), b->end());
    return dims;
}

Shape subShape(const Shape& shape, std::int64_t begin, std::int64_t end)
{
    if (!shape)
        return std::nullopt;
    end = std::clamp<std::int64_t>(end, 0, std::ssize(*shape));
    return Dims(shape->begin() + std::clamp<std::int64_t>(begin, 0, end), shape->begin() + end);
}

Shape unknownOfRank(std::int64_t rank)
{
    return rank < 0 || rank > maxRank ? Shape() : Dims(rank, unknownDim);
}

int axisWithin(std::int64_t axis, std::size_t rank)
{
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count)
        throw Mismatch(cat("a rank of ", rank, " has no axis ", axis));
    return static_cast<int>(axis < 0 ? axis + count : axis);
}
} // namespace graft
