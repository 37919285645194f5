#include "model/eval/kernels/reshaping.h"

#include "model/eval/strides.h"

namespace graft {
namespace {
Array reshapedValue(const KernelCall& call)
{
    const Array& x = call.in(0);
    declineUnless(call.in(1).rank() <= 1);
    Dims dims = call.integers(1);
    if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
        *open = 1;
        // Sizes of 0 on both sides cancel.
        const bool hasZero = std::ranges::count(dims, 0) > 0;
        declineUnless(extentOf(dims).has_value());
        *open = (hasZero ? *extentOf(x.dims()) : x.size()) / *extentOf(dims);
    }
    declineUnless(extentOf(dims) && elementCount(dims) == x.size() && *extentOf(dims) <= *extentOf(x.dims()) + 1024);
    return x.reshaped(dims);
}

Array squeezed(const KernelCall& call)
{
    const Array& x = call.in(0);
    const auto& given = call.op().attr("squeeze_dims").list().i();
    std::vector<bool> goes(x.rank(), given.empty());
    for (const std::int64_t axis : given) {
        declineUnless(x.dims()[axisIn(axis, x.rank())] == 1);
        goes[axisIn(axis, x.rank())] = true;
    }
    Dims dims;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (!goes[axis] || x.dims()[axis] != 1)
            dims.push_back(x.dims()[axis]);
    return x.reshaped(dims);
}

Array expanded(const KernelCall& call)
{
    declineUnless(call.in(1).size() == 1);
    Dims dims = call.in(0).dims();
    dims.insert(dims.begin() + axisIn(call.integers(1)[0], call.in(0).rank() + 1), 1);
    return call.in(0).reshaped(dims);
}

Array transposed(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Dims order = call.vector(1);
    declineUnless(std::ssize(order) == x.rank());
    const Dims own = stridesOf(x.dims());
    Dims dims;
    Dims strides;
    std::vector<bool> isTaken(x.rank());
    for (const std::int64_t given : order) {
        const int axis = axisIn(given, x.rank());
        declineUnless(!isTaken[axis]);
        isTaken[axis] = true;
        dims.push_back(x.dims()[axis]);
        strides.push_back(own[axis]);
    }
    return gatherStrided(call.make(dims), x, dims, strides);
}

Array reversed(const KernelCall& call)
{
    const Array& x = call.in(0);
    Dims strides = stridesOf(x.dims());
    std::vector<bool> isTaken(x.rank());
    std::int64_t start = 0;
    for (const std::int64_t given : call.vector(1)) {
        const int axis = axisIn(given, x.rank());
        declineUnless(!isTaken[axis]);
        isTaken[axis] = true;
        start += (x.dims()[axis] - 1) * strides[axis];
        strides[axis] = -strides[axis];
    }
    return gatherStrided(call.make(x.dims()), x, x.dims(), strides, start);
}

Array broadcastValue(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Dims dims = call.vector(1);
    declineUnless(broadcastOperands(x.dims(), dims) == dims);
    return gatherStrided(call.make(dims), x, dims, broadcastStrides(x.dims(), dims));
}

/// Each axis is read as two: the copies, which all start at the same place, and its own elements.
Array tiled(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Dims times = call.vector(1);
    declineUnless(std::ssize(times) == x.rank());
    const Dims own = stridesOf(x.dims());
    Dims dims(x.rank());
    Dims split;
    Dims strides;
    for (int axis = 0; axis < x.rank(); ++axis) {
        declineUnless(times[axis] >= 0 && !__builtin_mul_overflow(times[axis], x.dims()[axis], &dims[axis]));
        split.insert(split.end(), {dims[axis] == 0 ? 0 : times[axis], x.dims()[axis]});
        strides.insert(strides.end(), {0, own[axis]});
    }
    return gatherStrided(call.make(dims), x, split, strides);
}

Array padded(const KernelCall& call)
{
    constexpr int highestRank = 6;
    const Array& x = call.in(0);
    declineUnless(x.rank() <= highestRank && call.in(1).dims() == Dims{x.rank(), 2});
    const Dims margins = call.integers(1);
    declineUnless(std::ranges::all_of(margins, [](std::int64_t margin) { return margin >= 0 && margin <= INT32_MAX; }));
    Dims dims = x.dims();
    for (int axis = 0; axis < x.rank(); ++axis)
        dims[axis] += margins[2 * axis] + margins[2 * axis + 1];
    Array result = call.make(dims);
    if (call.inputs().size() > 2) {
        declineUnless(call.in(2).rank() == 0);
        result = gatherStrided(result, call.in(2), dims, Dims(x.rank()));
    }
    const Dims strides = stridesOf(dims);
    std::int64_t start = 0;
    for (int axis = 0; axis < x.rank(); ++axis)
        start += margins[2 * axis] * strides[axis];
    Odometer places(x.dims(), strides, start);
    for (std::int64_t index = 0; index < x.size(); ++index)
        result.copy(places.next(), x, index);
    return result;
}

Array bandPart(const KernelCall& call)
{
    const Array& x = call.in(0);
    declineUnless(x.rank() >= 2);
    const std::int64_t rows = x.dims()[x.rank() - 2];
    const std::int64_t columns = x.dims().back();
    const std::int64_t below = call.scalar(1);
    const std::int64_t above = call.scalar(2);
    declineUnless(below <= rows && above <= columns);
    Array result = call.make(x.dims());
    for (std::int64_t index = 0; index < x.size(); ++index)
        if (const std::int64_t depth = index / columns % rows - index % columns;
            (below < 0 || depth <= below) && (above < 0 || -depth <= above))
            result.copy(index, x, index);
    return result;
}
} // namespace

void addReshapingKernels(KernelTable& table)
{
    table.add("Identity IdentityN StopGradient PreventGradient Snapshot",
              [](const KernelCall& call) { return Arrays(call.inputs().begin(), call.inputs().end()); });
    table.addSingle("EnsureShape", [](const KernelCall& call) {
        declineUnless(compatible(call.in(0).dims(), shapeFromProto(call.op().attr("shape").shape())));
        return call.in(0);
    });
    table.addSingle("Reshape", reshapedValue);
    table.addSingle("Squeeze", squeezed);
    table.addSingle("ExpandDims", expanded);
    table.addSingle("Transpose", transposed);
    table.addSingle("ReverseV2", reversed);
    table.addSingle("BroadcastTo", broadcastValue);
    table.addSingle("Tile", tiled);
    table.addSingle("Pad PadV2", padded);
    table.addSingle("MatrixBandPart", bandPart);
}
} // namespace graft
