#include "model/eval/kernels/slicing.h"

#include "model/eval/strides.h"

#include <bit>
#include <numeric>

namespace graft {
namespace {
Array sliced(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Dims begin = call.vector(1);
    Dims dims = call.vector(2);
    declineUnless(std::ssize(begin) == x.rank() && std::ssize(dims) == x.rank());
    const Dims strides = stridesOf(x.dims());
    std::int64_t start = 0;
    for (int axis = 0; axis < x.rank(); ++axis) {
        declineUnless(begin[axis] >= 0 && begin[axis] <= x.dims()[axis]);
        const std::int64_t rest = x.dims()[axis] - begin[axis];
        dims[axis] = dims[axis] == -1 ? rest : dims[axis];
        declineUnless(dims[axis] <= rest);
        start += begin[axis] * strides[axis];
    }
    return gatherStrided(call.make(dims), x, dims, strides, start);
}

/// Reads the entries as Python wrote them: ranges, single indexes, new axes, and at most one ellipsis.
Array stridedSliced(const KernelCall& call)
{
    constexpr int mostEntries = 31;
    const Array& x = call.in(0);
    const std::array spec{call.vector(1), call.vector(2), call.vector(3)};
    const auto& [begins, ends, steps] = spec;
    const int count = std::ssize(steps);
    declineUnless(std::ssize(begins) == count && std::ssize(ends) == count && count <= mostEntries &&
                  std::popcount(static_cast<std::uint32_t>(call.intAttr("ellipsis_mask"))) <= 1);
    const auto has = [&](const char* mask, int entry) { return (call.intAttr(mask) >> entry & 1) != 0; };
    int named = 0;
    for (int entry = 0; entry < count; ++entry)
        named += has("ellipsis_mask", entry) || has("new_axis_mask", entry) ? 0 : 1;
    declineUnless(named <= x.rank());

    const Dims own = stridesOf(x.dims());
    Dims dims;
    Dims strides;
    std::int64_t start = 0;
    int axis = 0;
    const auto takeWhole = [&](int end) {
        for (; axis < end; ++axis) {
            dims.push_back(x.dims()[axis]);
            strides.push_back(own[axis]);
        }
    };
    for (int entry = 0; entry < count; ++entry) {
        if (has("ellipsis_mask", entry)) {
            takeWhole(axis + x.rank() - named);
            continue;
        }
        if (has("new_axis_mask", entry)) {
            dims.push_back(1);
            strides.push_back(0);
            continue;
        }
        const std::int64_t size = x.dims()[axis];
        const std::int64_t step = std::clamp(steps[entry], -size - 1, size + 1);
        declineUnless(step != 0);
        if (has("shrink_axis_mask", entry)) {
            declineUnless(step > 0 && begins[entry] >= -size && begins[entry] < size);
            start += (begins[entry] + size) % size * own[axis++];
            continue;
        }
        // Going backwards, the range runs from the last index to before the first.
        const std::int64_t low = step > 0 ? 0 : -1;
        const auto bound = [&](std::int64_t given) {
            return std::clamp(given < 0 ? given + size : given, low, low + size);
        };
        const std::int64_t begin = has("begin_mask", entry) ? (step > 0 ? 0 : size - 1) : bound(begins[entry]);
        const std::int64_t end = has("end_mask", entry) ? (step > 0 ? size : -1) : bound(ends[entry]);
        dims.push_back(std::max<std::int64_t>(0, (end - begin + step + (step > 0 ? -1 : 1)) / step));
        strides.push_back(step * own[axis]);
        start += begin * own[axis++];
    }
    takeWhole(x.rank());
    return gatherStrided(call.make(dims), x, dims, strides, start);
}

Arrays piecesOf(const KernelCall& call, const Array& x, int axis, const Dims& sizes)
{
    const Dims strides = stridesOf(x.dims());
    Dims dims = x.dims();
    Arrays pieces;
    std::int64_t start = 0;
    for (const std::int64_t size : sizes) {
        dims[axis] = size;
        pieces.push_back(gatherStrided(call.make(dims), x, dims, strides, start));
        start += size * strides[axis];
    }
    return pieces;
}

Arrays splitEvenly(const KernelCall& call)
{
    const Array& x = call.in(1);
    const int axis = axisIn(call.scalar(0), x.rank());
    const std::int64_t count = call.intAttr("num_split");
    declineUnless(count > 0 && x.dims()[axis] % count == 0);
    return piecesOf(call, x, axis, Dims(count, x.dims()[axis] / count));
}

Arrays splitBySizes(const KernelCall& call)
{
    const Array& x = call.in(0);
    declineUnless(call.in(2).size() == 1);
    const int axis = axisIn(call.integers(2)[0], x.rank());
    const std::int64_t whole = x.dims()[axis];
    Dims sizes = call.vector(1);
    declineUnless(std::ssize(sizes) == call.intAttr("num_split") && std::ranges::count(sizes, -1) <= 1 &&
                  std::ranges::all_of(sizes, [&](std::int64_t size) { return size >= -1 && size <= whole; }));
    const std::int64_t rest = whole - std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
    const auto open = std::ranges::find(sizes, -1);
    declineUnless(open == sizes.end() ? rest == 0 : rest > 0);
    if (open != sizes.end())
        *open += rest;
    return piecesOf(call, x, axis, sizes);
}

Arrays unpacked(const KernelCall& call)
{
    const Array& x = call.in(0);
    const int axis = axisIn(call.intAttr("axis"), x.rank());
    declineUnless(x.dims()[axis] == call.intAttr("num"));
    Dims dims = x.dims();
    dims.erase(dims.begin() + axis);
    Arrays pieces = piecesOf(call, x, axis, Dims(x.dims()[axis], 1));
    for (Array& piece : pieces)
        piece = piece.reshaped(dims);
    return pieces;
}

Array gathered(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Dims& indexDims = call.in(1).dims();
    const int axis = axisIn(call.inputs().size() > 2 ? call.scalar(2) : 0, x.rank());
    const std::int64_t given = call.intAttr("batch_dims");
    const std::int64_t batchRank = given < 0 ? given + call.in(1).rank() : given;
    declineUnless(batchRank >= 0 && batchRank <= std::min(axis, call.in(1).rank()) &&
                  std::equal(indexDims.begin(), indexDims.begin() + batchRank, x.dims().begin()));
    Dims dims(x.dims().begin(), x.dims().begin() + axis);
    dims.insert(dims.end(), indexDims.begin() + batchRank, indexDims.end());
    dims.insert(dims.end(), x.dims().begin() + axis + 1, x.dims().end());
    Array result = call.make(dims);

    const Dims indexes = call.integers(1);
    const std::int64_t length = x.dims()[axis];
    declineUnless(std::ranges::all_of(indexes, [&](std::int64_t index) { return index >= 0 && index < length; }));
    const std::int64_t blocksInBatch = sizeOfAxes(x.dims(), batchRank, axis);
    const std::int64_t indexesInBatch = sizeOfAxes(indexDims, batchRank, call.in(1).rank());
    const std::int64_t run = sizeOfAxes(x.dims(), axis + 1, x.rank());
    for (std::int64_t row = 0; row * run < result.size(); ++row) {
        const std::int64_t block = row / indexesInBatch;
        const std::int64_t index = indexes[block / blocksInBatch * indexesInBatch + row % indexesInBatch];
        result.copy(row * run, x, (block * length + index) * run, run);
    }
    return result;
}

Array gatheredByPlaces(const KernelCall& call)
{
    constexpr int deepestPlace = 7;
    const Array& x = call.in(0);
    Dims dims = call.in(1).dims();
    declineUnless(x.rank() > 0 && x.size() > 0 && !dims.empty() && dims.back() <= std::min(x.rank(), deepestPlace));
    const int depth = dims.back();
    dims.pop_back();
    dims.insert(dims.end(), x.dims().begin() + depth, x.dims().end());
    Array result = call.make(dims);
    const Dims places = call.integers(1);
    const Dims strides = stridesOf(x.dims());
    const std::int64_t run = sizeOfAxes(x.dims(), depth, x.rank());
    for (std::int64_t row = 0; row * run < result.size(); ++row) {
        std::int64_t from = 0;
        for (int axis = 0; axis < depth; ++axis) {
            const std::int64_t index = places[row * depth + axis];
            declineUnless(index >= 0 && index < x.dims()[axis]);
            from += index * strides[axis];
        }
        result.copy(row * run, x, from, run);
    }
    return result;
}
} // namespace

void addSlicingKernels(KernelTable& table)
{
    table.addSingle("Slice", sliced);
    table.addSingle("StridedSlice", stridedSliced);
    table.add("Split", splitEvenly);
    table.add("SplitV", splitBySizes);
    table.add("Unpack", unpacked);
    table.addSingle("Gather GatherV2", gathered);
    table.addSingle("GatherNd", gatheredByPlaces);
}
} // namespace graft
