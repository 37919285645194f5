#pragma once
#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind rewriteStep();

/// How `--except` names the match that ends with this op.
[[nodiscard]] std::string matchName(const Model& model, const std::string& function, OpId last);
} // namespace graft
