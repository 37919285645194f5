#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// set-signature and remove-signature.
[[nodiscard]] std::vector<StepKind> signatureSteps();
} // namespace graft
