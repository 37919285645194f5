#pragma once
#include "model/shapes/dims.h"

#include <compare>

namespace graft {
/// One element of a small tensor, which may be unknown.
using Number = std::optional<double>;
/// Row-major.
using Numbers = std::vector<Number>;

/// The elements of larger tensors are not followed.
constexpr std::int64_t maxFollowedElements = 64;

/// How TensorFlow's importer comes by the values of a tensor.
enum class ImportFolding : std::uint8_t {
    /// It computes them, or reads them off a shape.
    Computed,
    /// The same, but as a shape it reads them one by one, and takes any negative one for unknown.
    Packed,
    /// It cannot compute the tensor, and finds the values only where it needs a shape.
    ShapeOnly,
};

/// What inference knows of one tensor.
struct Fact {
    Shape shape;
    /// Empty, or one for each element.
    Numbers values = {};
    /// For a handle: the shape of the variable, or of each element of the TensorArray or list.
    Shape contents = {};
    /// For a handle: the dtype of the same, if it is known.
    DType contentType = tf::DT_INVALID;
    /// Set only by inference that imitates an import.
    ImportFolding folding = ImportFolding::Computed;

    /// Whether every element is known.
    [[nodiscard]] bool isConstant() const;

    auto operator<=>(const Fact&) const = default;
};

/// What is known of a tensor that is either one.
[[nodiscard]] Fact eitherFact(const Fact& a, const Fact& b);

/// The elements that a slice takes along one axis.
struct AxisRange {
    std::int64_t start = 0;
    std::int64_t count = 0;
    std::int64_t stride = 1;
};

/// One range for each axis, that takes all of it.
[[nodiscard]] std::vector<AxisRange> wholeRanges(const Dims& dims);
/// The values within the ranges. Empty if the fact has none or a range leaves the tensor.
[[nodiscard]] Numbers slicedValues(const Fact& fact, std::span<const AxisRange> ranges);
/// Dimensions as the values of a Shape op.
[[nodiscard]] Numbers dimsAsValues(const Dims& dims);
} // namespace graft
