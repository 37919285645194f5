#pragma once
#include "model/graph/model.h"

namespace graft {
/// The model with a new saver, if edits have removed the file's own but left variables that it restored. Loaders
/// restore nothing without one. The new one uses the same keys, so the checkpoint stays as it is.
[[nodiscard]] Model withSaver(const Model& model);
} // namespace graft
