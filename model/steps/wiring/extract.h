#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// Keeps only what these top-level ops or tensors need.
void extractTargets(PatchBuilder& patch, const Words& targetNames, const Words& stopNames);

[[nodiscard]] StepKind extractStep();
} // namespace graft
