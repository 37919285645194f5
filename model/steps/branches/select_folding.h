#pragma once
#include "model/edit/patch_builder.h"
#include "model/steps/branches/branch_analysis.h"

namespace graft {
/// Turns each Select that the analysis decides into an Identity of the input that it takes, unless broadcasting may
/// give it another shape. What only its other input needed goes. It commits, and returns whether there was one.
bool foldSelects(PatchBuilder& patch, const BranchAnalysis& analysis, const BranchOptions& options);
} // namespace graft
