#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// set-attr, unset-attr and set-device.
[[nodiscard]] std::vector<StepKind> attrSteps();
} // namespace graft
