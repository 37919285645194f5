#pragma once

#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind setClassesStep();
} // namespace graft
