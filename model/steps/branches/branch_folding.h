#pragma once
#include "model/edit/patch_builder.h"
#include "model/steps/branches/branch_analysis.h"

namespace graft {
/// Resolves every Switch, Merge, If and Case of one graph that the values of some ops decide, and removes the dead
/// branches. A Merge becomes an Identity and an If a call, both under their own names. Nothing may be pending; it
/// commits, and returns whether it resolved anything.
bool foldBranches(PatchBuilder& patch, const KnownValues& values, const BranchOptions& options);

} // namespace graft
