#pragma once
#include "model/values/dtype.h"

#include <optional>

namespace graft {
/// float16, bfloat16 and the float8 dtypes, for which C++ has no type.
[[nodiscard]] bool isSmallFloat(DType type);
[[nodiscard]] double decodeSmallFloat(DType type, std::uint32_t bits);
/// Rounds to the nearest, ties to even. Empty if the dtype cannot hold the number's size, or its infinity.
[[nodiscard]] std::optional<std::uint32_t> encodeSmallFloat(DType type, double number);
} // namespace graft
