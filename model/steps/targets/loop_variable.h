#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Gives each loop whose body is the patch's function one more variable, which takes this tensor's value in each
/// iteration, and which nothing reads. It commits.
void carryThroughLoop(PatchBuilder& patch, Tensor tensor);
} // namespace graft
