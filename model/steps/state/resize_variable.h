#pragma once
#include "model/edit/patch_builder.h"
#include "model/state/model_state.h"

namespace graft {
/// Gives every variable that is stored under one of these names the shape of `value`: in its op, in the
/// functions that take it, and in the object graph. The stored value is the caller's to change. It commits.
void resizeVariable(PatchBuilder& patch, const ModelState& state, const std::set<StoredName>& names,
                    const tf::TensorProto& value);
} // namespace graft
