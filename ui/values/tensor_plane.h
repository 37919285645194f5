#pragma once
#include "model/values/elements.h"

#include <memory>

namespace graft {
/// A two-dimensional view of a tensor.
struct TensorPlane {
    std::shared_ptr<const Elements> elements;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t offset = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;

    /// An axis of -1 is left out. `position` has an index for each axis, of which the two shown are ignored.
    [[nodiscard]] static TensorPlane of(std::shared_ptr<const Elements> elements, int rowAxis, int columnAxis,
                                        const Dims& position)
    {
        TensorPlane plane{std::move(elements), 1, 1};
        if (plane.elements->size() == 0)
            return {plane.elements};
        const Dims& dims = plane.elements->dims();
        std::int64_t stride = 1;
        for (int axis = std::ssize(dims) - 1; axis >= 0; --axis) {
            if (axis == rowAxis) {
                plane.rows = dims[axis];
                plane.rowStride = stride;
            } else if (axis == columnAxis) {
                plane.columns = dims[axis];
                plane.columnStride = stride;
            } else {
                plane.offset += position[axis] * stride;
            }
            stride *= dims[axis];
        }
        return plane;
    }

    [[nodiscard]] std::int64_t indexAt(std::int64_t row, std::int64_t column) const
    {
        return offset + row * rowStride + column * columnStride;
    }
};
} // namespace graft
