#pragma once
#include "model/edit/step_kind.h"
#include "model/targets/target.h"

namespace graft {
[[nodiscard]] StepKind adaptStep();
/// The model as that step leaves it where it refuses. Throws a Refusal if it cannot even be frozen.
[[nodiscard]] Model adaptedAsFarAsPossible(const Model& model, const Target& target, const Progress& progress = {});
} // namespace graft
