#pragma once
#include "model/proto/schema.h"

#include <string>
#include <string_view>

namespace graft {

/// `DT_INVALID` stands for a dtype that is not known.
using DType = tf::DataType;

constexpr int refOffset = 100;

[[nodiscard]] constexpr bool isRef(DType type)
{
    return type > refOffset;
}

[[nodiscard]] constexpr DType baseType(DType type)
{
    return isRef(type) ? static_cast<DType>(type - refOffset) : type;
}

[[nodiscard]] constexpr DType refType(DType type)
{
    return isRef(type) || type <= tf::DT_INVALID ? type : static_cast<DType>(type + refOffset);
}

/// Whether an input that needs `wanted` accepts `given`. A ref may feed a plain input, and the unknown fits all.
[[nodiscard]] constexpr bool accepts(DType wanted, DType given)
{
    return wanted == tf::DT_INVALID || given == tf::DT_INVALID || wanted == given || wanted == baseType(given);
}

/// As Python's TensorFlow names it: `float32`, `float32_ref`.
[[nodiscard]] std::string dtypeName(DType type);
/// Reads `float32` or `DT_FLOAT`. Throws UsageError.
[[nodiscard]] DType parseDType(std::string_view name);
/// The bytes of one element in `tensor_content`; 0 where elements have no fixed size.
[[nodiscard]] int elementSize(DType type);
} // namespace graft
