#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// swap, set-input, add-control and remove-control.
[[nodiscard]] std::vector<StepKind> wiringSteps();
} // namespace graft
