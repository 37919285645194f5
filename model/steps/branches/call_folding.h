#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Does what foldBranches does, and the same in each function that the value is passed to. Such a function is changed
/// in a copy, since other callers may pass other values. Functions that nothing needs any more are removed.
void foldBranchesThroughCalls(PatchBuilder& patch, OpId constant, double value);
} // namespace graft
