#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// import and paste.
[[nodiscard]] std::vector<StepKind> joiningSteps();
} // namespace graft
