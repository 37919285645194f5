#pragma once
#include "model/edit/step_kind.h"
#include "model/state/variable_names.h"

namespace graft {
[[nodiscard]] StepKind setValueStep();

/// Gives a Const or a stored variable a value of the same dtype, and of any shape. The patch goes on in that op's
/// graph.
void replaceValue(PatchBuilder& patch, const OpInModel& place, tf::TensorProto value);
} // namespace graft
