#pragma once
#include "model/state/model_state.h"

namespace graft {
/// Gives the model a saver for all its resources that have stored content, under the keys that they have.
void addSaver(Model& model, const ModelState& state);

/// Whether a variable is still there, but has lost its entry in a collection, as it does with its initialiser.
[[nodiscard]] bool lacksVariableEntries(const Model& model);
/// Puts those entries back. The saver's assignment stands in for the initialiser, which Python insists on.
void rebuildVariableEntries(Model& model);
} // namespace graft
