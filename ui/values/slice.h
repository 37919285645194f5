#pragma once
#include "model/values/elements.h"

#include <memory>

namespace graft {
/// A two-dimensional view of a tensor.
struct Slice {
    std::shared_ptr<const Elements> elements;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t offset = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;

    /// An axis of -1 is left out. `position` has an index for each axis, of which the two shown are ignored.
    [[nodiscard]] static Slice of(std::shared_ptr<const Elements> elements, int rowAxis, int columnAxis,
                                  const Dims& position)
    {
        Slice slice{std::move(elements), 1, 1};
        if (slice.elements->size() == 0)
            return {slice.elements};
        const Dims& dims = slice.elements->dims();
        std::int64_t stride = 1;
        for (int axis = std::ssize(dims) - 1; axis >= 0; stride *= dims[axis--]) {
            if (axis == rowAxis)
                std::tie(slice.rows, slice.rowStride) = std::pair(dims[axis], stride);
            else if (axis == columnAxis)
                std::tie(slice.columns, slice.columnStride) = std::pair(dims[axis], stride);
            else
                slice.offset += position[axis] * stride;
        }
        return slice;
    }

    [[nodiscard]] std::int64_t indexAt(std::int64_t row, std::int64_t column) const
    {
        return offset + row * rowStride + column * columnStride;
    }
};
} // namespace graft
