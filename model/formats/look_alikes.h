#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace graft {
/// For bytes that hold no graph: what they appear to be instead, as in "an ONNX model".
[[nodiscard]] std::optional<std::string> describeLookAlike(std::string_view bytes);
} // namespace graft
