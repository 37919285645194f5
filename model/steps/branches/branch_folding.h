#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Resolves every Switch, Merge, If and Case of one graph that an op's scalar value decides, and removes the dead
/// branches. A Merge becomes an Identity and an If a call, both under their own names. Nothing may be pending; it
/// commits.
void foldBranches(PatchBuilder& patch, OpId constant, double value);

/// An op that runs exactly when the tensor is live, for a control edge. For a Switch's output it is a new Identity.
[[nodiscard]] OpId pivotOf(PatchBuilder& patch, Tensor tensor);
} // namespace graft
