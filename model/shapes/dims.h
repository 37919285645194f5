#pragma once
#include "model/values/shape.h"

#include <span>
#include <stdexcept>

namespace graft {
/// TensorFlow's own limit.
constexpr int maxRank = 254;
/// A larger dimension counts as unknown. So a double holds any exactly, and a sum of a few cannot overflow.
constexpr std::int64_t maxDim = std::int64_t{1} << 53;

/// Thrown by a shape rule. The text is the cause, such as `[3] and [2] do not broadcast`.
class Mismatch : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A Mismatch that lies in an attr or in an operand's value, so that the shapes of the inputs would not explain it.
class BadValue : public Mismatch {
public:
    using Mismatch::Mismatch;
};

/// These give unknownDim if an operand is unknown or the result passes maxDim.
[[nodiscard]] std::int64_t addDims(std::int64_t a, std::int64_t b);
[[nodiscard]] std::int64_t multiplyDims(std::int64_t a, std::int64_t b);
[[nodiscard]] std::int64_t productOf(std::span<const std::int64_t> dims);
/// Throws Mismatch if the result would be negative.
[[nodiscard]] std::int64_t subtractDims(std::int64_t a, std::int64_t b);
/// Throws Mismatch if there is a remainder.
[[nodiscard]] std::int64_t divideEvenly(std::int64_t dim, std::int64_t parts);

/// All that is known of something that both describe. These throw Mismatch.
std::int64_t sameDim(std::int64_t a, std::int64_t b);
Shape sameShape(const Shape& a, const Shape& b);
/// As NumPy does. Throws Mismatch.
[[nodiscard]] Shape broadcastShapes(const Shape& a, const Shape& b);
/// What is known of something that has either shape.
[[nodiscard]] Shape eitherShape(const Shape& a, const Shape& b);

/// Unknown if a part is.
[[nodiscard]] Shape concatShapes(const Shape& a, const Shape& b);
/// The dimensions from `begin` up to `end`, as far as there are any.
[[nodiscard]] Shape subShape(const Shape& shape, std::int64_t begin, std::int64_t end = maxRank);
/// So many unknown dimensions; an unknown rank if `rank` is negative or past maxRank.
[[nodiscard]] Shape unknownOfRank(std::int64_t rank);
/// A negative axis counts from the end. Throws Mismatch if there is no such axis.
[[nodiscard]] int axisWithin(std::int64_t axis, std::size_t rank);
} // namespace graft
