#pragma once
#include "model/checkpoint/bundle.h"
#include "model/graph/model.h"

namespace graft {
/// What the graph's saver restores each top-level variable from, found by following the restore op, also into
/// functions. Without a saver, any restore op that feeds an assignment counts.
[[nodiscard]] std::map<OpId, StoredName> restoredNames(const Model& model);
} // namespace graft
