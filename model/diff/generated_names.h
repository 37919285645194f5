#pragma once
#include <string>
#include <string_view>

namespace graft {
/// The name without the parts that TensorFlow counts up or draws as it traces: `cond_true_12_grad_40` gives
/// `cond_true_grad`, and `1843` nothing. A part is a number or a UUID between `_` or `-`.
[[nodiscard]] std::string withoutNumbers(std::string_view name);

/// Whether two texts of that attr are one name that TensorFlow generated twice.
[[nodiscard]] bool isSameGeneratedName(std::string_view attr, std::string_view a, std::string_view b);
} // namespace graft
