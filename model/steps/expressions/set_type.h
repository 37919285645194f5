#pragma once
#include "model/edit/step_kind.h"
#include "model/graph/model.h"

namespace graft {
[[nodiscard]] StepKind setTypeStep();

/// The op with its name, its inputs and the attrs that the other type has too, but for those that follow from inputs.
[[nodiscard]] Op withType(const Model& model, const Op& old, const std::string& type);
} // namespace graft
