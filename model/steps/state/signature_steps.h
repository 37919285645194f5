#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// set-signature, add-output, rename-key and remove-signature.
[[nodiscard]] std::vector<StepKind> signatureSteps();
} // namespace graft
