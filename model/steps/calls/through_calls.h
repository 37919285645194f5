#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// The PlaceFinder that lets people name the layers of a model without knowing which function they are in.
[[nodiscard]] StepPlace findPlaceThroughCalls(PatchBuilder& preparation, const StepKind& kind, StepPlace asked);
} // namespace graft
