#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Whether the op is an If or a Case whose branches are all in the library.
[[nodiscard]] bool canLowerBranches(const Model& model, const Op& op);

/// Turns an If or a Case into Switch ops, a plain call for each branch, and Merge ops. The op itself passes on the
/// results. Returns the calls.
std::vector<OpId> lowerBranches(PatchBuilder& patch, OpId id);
} // namespace graft
