#pragma once
#include "model/values/dtype.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace graft {
using Dims = std::vector<std::int64_t>;
constexpr std::int64_t unknownDim = -1;

/// Empty where the rank is unknown.
using Shape = std::optional<Dims>;

[[nodiscard]] Shape shapeFromProto(const tf::TensorShapeProto& proto);
[[nodiscard]] tf::TensorShapeProto shapeToProto(const Shape& shape);

/// `[?,224,224,3]`, `[]` or `unknown`.
[[nodiscard]] std::string shapeText(const Shape& shape);
/// For pictures: `?×224×224×3`, `scalar`, or nothing for an unknown rank.
[[nodiscard]] std::string shapeLabel(const Shape& shape);
/// Reads what shapeText writes; `-1` and `None` also mean `?`. Throws UsageError.
[[nodiscard]] Shape parseShape(std::string_view text);

/// Empty if a dimension is unknown or the product overflows.
[[nodiscard]] std::optional<std::int64_t> elementCount(const Shape& shape);
/// Whether one tensor could have both shapes.
[[nodiscard]] bool compatible(const Shape& a, const Shape& b);
} // namespace graft
