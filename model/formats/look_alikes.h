#pragma once
#include "model/base/diagnostic.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {
/// For bytes that hold no graph: what they appear to be instead, as in "an ONNX model".
[[nodiscard]] std::optional<Diagnostic> describeLookAlike(std::string_view bytes);

/// For a folder or an archive that holds no model: `cause`, and then what its files appear to be and what to do, or
/// else `otherwise`. `opening` is the verb for a graph that can be opened by itself.
[[nodiscard]] Diagnostic withAdviceOnFiles(const std::string& cause, const Words& names, std::string_view opening,
                                           std::string_view otherwise = {});
} // namespace graft
