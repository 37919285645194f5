#include "model/eval/strides.h"

namespace graft {
namespace {
/// 1 for an axis that it lacks.
std::int64_t sizeFromEnd(const Dims& dims, std::size_t place)
{
    return place < dims.size() ? dims[dims.size() - 1 - place] : 1;
}
} // namespace

Dims stridesOf(const Dims& dims)
{
    Dims strides(dims.size(), 1);
    for (int axis = std::ssize(dims) - 1; axis > 0; --axis)
        strides[axis - 1] = strides[axis] * dims[axis];
    return strides;
}

Dims broadcastStrides(const Dims& dims, const Dims& target)
{
    Dims strides = stridesOf(dims);
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        strides[axis] = dims[axis] == 1 ? 0 : strides[axis];
    strides.insert(strides.begin(), target.size() - dims.size(), 0);
    return strides;
}

Dims broadcastDims(const Dims& a, const Dims& b)
{
    Dims dims(std::max(a.size(), b.size()));
    for (std::size_t place = 0; place < dims.size(); ++place) {
        const std::int64_t x = sizeFromEnd(a, place);
        const std::int64_t y = sizeFromEnd(b, place);
        declineUnless(x >= 0 && y >= 0 && (x == y || x == 1 || y == 1));
        dims[dims.size() - 1 - place] = x == 1 ? y : x;
    }
    return dims;
}

Dims broadcastOperands(const Dims& a, const Dims& b)
{
    constexpr int mostRuns = 5;
    int runs = 0;
    std::pair last(true, true);
    for (std::size_t place = 0; place < std::max(a.size(), b.size()); ++place) {
        const std::pair repeated(sizeFromEnd(a, place) == 1, sizeFromEnd(b, place) == 1);
        if (!(repeated.first && repeated.second) && std::exchange(last, repeated) != repeated)
            ++runs;
    }
    declineUnless(runs <= mostRuns);
    return broadcastDims(a, b);
}

Odometer::Odometer(const Dims& dims, const Dims& strides, std::int64_t start) : m_offset(start)
{
    for (int axis = std::ssize(dims) - 1; axis >= 0; --axis)
        if (dims[axis] > 1)
            m_wheels.push_back({dims[axis], strides[axis]});
}

Array gatherStrided(Array result, const Array& source, const Dims& dims, const Dims& strides, std::int64_t start)
{
    // The last axes are often one run in the source too.
    std::int64_t run = 1;
    Dims outer = dims;
    while (!outer.empty() && (outer.back() == 1 || strides[outer.size() - 1] == run)) {
        run *= outer.back();
        outer.pop_back();
    }
    Odometer from(outer, strides, start);
    for (std::int64_t index = 0; index < result.size(); index += run)
        result.copy(index, source, from.next(), run);
    return result;
}
} // namespace graft
