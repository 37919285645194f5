#pragma once
#include "model/graph/model.h"

namespace graft {
/// A text GraphDef of those ops of the function's body (or of the top level), with the functions that they need.
/// Inputs from other ops keep their names, for `paste` to resolve. Arguments and results are left out.
[[nodiscard]] std::string clipboardText(const Model& model, std::string_view function, std::span<const OpId> ops);
} // namespace graft
