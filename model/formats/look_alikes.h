#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {
/// For bytes that hold no graph: what they appear to be instead, as in "an ONNX model".
[[nodiscard]] std::optional<std::string> describeLookAlike(std::string_view bytes);

/// For the files of a folder or an archive that holds no model: what they appear to be and what to do, starting with a
/// semicolon. `opening` is the verb for a graph that can be opened by itself.
[[nodiscard]] std::optional<std::string> adviceOnFiles(const std::vector<std::string>& names, std::string_view opening);
} // namespace graft
