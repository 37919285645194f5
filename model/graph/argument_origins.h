#pragma once
#include "model/graph/model.h"

namespace graft {
/// For each Argument op that has one: the name of the variable or the top-level tensor that reaches it unchanged.
/// Where callers differ, their names are listed.
[[nodiscard]] std::map<OpId, std::string> argumentOrigins(const Model& model, std::string_view function);
/// For each Argument op that only one top-level variable reaches, or to which every call passes the same top-level
/// constant: that op.
[[nodiscard]] std::map<OpId, OpId> capturedWeights(const Model& model, std::string_view function);
} // namespace graft
