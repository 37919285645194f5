#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// add, name-output and duplicate.
[[nodiscard]] std::vector<StepKind> addingSteps();
} // namespace graft
