#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Rewrites all that takes these top-level variables by handle or by reference, so that it takes their values: reads,
/// gathers, control flow, and calls with their functions. Turning the variables themselves into values is the
/// caller's job. Refuses, before it changes anything, if an op writes to one or cannot do without its handle.
void readVariablesByValue(PatchBuilder& patch, std::span<const OpId> variables);
} // namespace graft
