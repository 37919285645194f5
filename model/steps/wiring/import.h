#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// import, append and paste.
[[nodiscard]] std::vector<StepKind> joiningSteps();
} // namespace graft
