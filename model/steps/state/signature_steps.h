#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// The steps that change signatures, and the outputs of a model without any.
[[nodiscard]] std::vector<StepKind> signatureSteps();
} // namespace graft
