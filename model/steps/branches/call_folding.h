#pragma once
#include "model/edit/patch_builder.h"
#include "model/steps/branches/branch_analysis.h"

namespace graft {
/// Does what foldBranches does, and the same in each function that the value is passed to. Such a function is changed
/// in a copy, since other callers may pass other values. Functions that nothing needs any more are removed.
void foldBranchesThroughCalls(PatchBuilder& patch, OpId constant, const Array& value, const BranchOptions& options);
} // namespace graft
