#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// Every step that there is.
[[nodiscard]] const StepTable& allSteps();
} // namespace graft
