#pragma once
#include "model/edit/step_input.h"
#include "model/graph/op.h"

namespace graft {
/// Sets each `K=V` or `K:TYPE=V`, reading V as the attr's type.
void assignAttrs(Op& op, const std::vector<Arguments::Entry>& pairs, const StepInput& input);
} // namespace graft
