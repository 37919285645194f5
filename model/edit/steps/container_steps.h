#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// The steps that work on functions, variables and signatures.
[[nodiscard]] std::vector<StepKind> containerSteps();
} // namespace graft
