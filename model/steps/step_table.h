#pragma once
#include "model/edit/step_kind.h"

// The entries of the step table. Each is defined in a file of `steps/`.
namespace graft {
[[nodiscard]] StepKind rerouteStep();
[[nodiscard]] StepKind replaceStep();
[[nodiscard]] StepKind cutStep();
[[nodiscard]] StepKind extractStep();
[[nodiscard]] StepKind pinStep();
[[nodiscard]] StepKind bypassStep();
[[nodiscard]] StepKind deleteStep();
[[nodiscard]] StepKind renameStep();
[[nodiscard]] StepKind constStep();
[[nodiscard]] StepKind setShapeStep();
[[nodiscard]] StepKind inlineStep();
[[nodiscard]] StepKind freezeStep();
/// add, name-output and duplicate.
[[nodiscard]] std::vector<StepKind> addingSteps();
/// swap, set-input, add-control and remove-control.
[[nodiscard]] std::vector<StepKind> wiringSteps();
/// set-attr, unset-attr, set-value and set-device.
[[nodiscard]] std::vector<StepKind> attrSteps();
/// import and paste.
[[nodiscard]] std::vector<StepKind> joiningSteps();
/// clear-devices, add-defaults and strip-defaults.
[[nodiscard]] std::vector<StepKind> portabilitySteps();
/// set-signature and remove-signature.
[[nodiscard]] std::vector<StepKind> signatureSteps();
} // namespace graft
