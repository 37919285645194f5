#pragma once
#include "model/edit/patch_builder.h"
#include "model/graph/problem.h"

namespace graft {
/// What a step has newly done to stop a SavedModel from loading, or to leave state unfilled that it reads.
[[nodiscard]] Problems newLoadingProblems(const PatchBuilder& patch);
} // namespace graft
