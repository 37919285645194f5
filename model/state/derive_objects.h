#pragma once
#include "model/base/diagnostic.h"
#include "model/state/model_state.h"

namespace graft {
/// Brings an edited model's object graph, and the checkpoint's record of it, into line with the top level, whose saver
/// and init op must be final. Returns the checkpoint keys that the objects need; nothing if that may be any.
std::optional<std::set<std::string>> deriveObjects(Model& model, const ModelState& state, Diagnostics& warnings);
} // namespace graft
