#pragma once
#include "model/edit/patch_builder.h"
#include "model/walk/walk.h"

namespace graft {
/// The top-level writes that the serving signature runs, that the roots do not need, and that change state which the
/// roots or another of these writes read. Without them, that part of the model would forget.
[[nodiscard]] std::vector<OpId> writesOwedTo(const Model& model, std::vector<OpId> roots, const WalkLimits& limits);

/// Each root keeps its name and its values, and gives them only once those writes have run. It commits.
void waitForOwedWrites(PatchBuilder& patch, const std::vector<OpId>& roots, const WalkLimits& limits);
} // namespace graft
