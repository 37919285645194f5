#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// clear-devices, add-defaults and strip-defaults.
[[nodiscard]] std::vector<StepKind> portabilitySteps();
} // namespace graft
