#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Makes the one output of a scope pass on the scope's one input of the same dtype and shape, and removes what else of
/// the scope nothing needs. It commits, and returns that output's op, which is then an Identity.
/// Throws a Refusal that names the outputs or the inputs if there is not just one.
OpId emptyBlock(PatchBuilder& patch, const std::string& scope);
} // namespace graft
