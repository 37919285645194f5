#pragma once
#include "model/edit/patch_builder.h"
#include "model/targets/obstacle.h"

namespace graft {
/// Applies the cures of one graph's obstacles, as far as they do not get in each other's way; the others are found
/// again. Counts each under a few words on what was done. It commits, and returns whether anything changed.
bool applyCures(PatchBuilder& patch, std::span<const Obstacle> obstacles, std::map<std::string, int>& done);
} // namespace graft
