#pragma once
#include "model/eval/kernel.h"

namespace graft {
/// How far apart neighbours along each axis lie.
[[nodiscard]] Dims stridesOf(const Dims& dims);
/// The same for reading `dims` as if they were broadcast to `target`: 0 along an axis that is repeated.
[[nodiscard]] Dims broadcastStrides(const Dims& dims, const Dims& target);
/// Declines shapes that do not broadcast.
[[nodiscard]] Dims broadcastDims(const Dims& a, const Dims& b);
/// The same, and declines what TensorFlow's kernels do: more than five runs of axes that broadcast alike.
[[nodiscard]] Dims broadcastOperands(const Dims& a, const Dims& b);

/// Counts through the elements of a shape in row-major order, and gives each one's offset under other strides.
class Odometer {
public:
    Odometer(const Dims& dims, const Dims& strides, std::int64_t start = 0);

    /// Returns the offset, and moves on.
    std::int64_t next()
    {
        const std::int64_t offset = m_offset;
        for (Wheel& wheel : m_wheels) {
            m_offset += wheel.stride;
            if (++wheel.index < wheel.size)
                break;
            m_offset -= wheel.stride * wheel.size;
            wheel.index = 0;
        }
        return offset;
    }

private:
    struct Wheel {
        std::int64_t size = 0;
        std::int64_t stride = 0;
        std::int64_t index = 0;
    };

    /// The fastest first.
    std::vector<Wheel> m_wheels;
    std::int64_t m_offset;
};

/// Fills `result` from the source's elements at `start` plus those strides, along the axes `dims`.
[[nodiscard]] Array gatherStrided(Array result, const Array& source, const Dims& dims, const Dims& strides,
                                  std::int64_t start = 0);
} // namespace graft
