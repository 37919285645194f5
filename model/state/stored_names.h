#pragma once
#include "model/checkpoint/stored_values.h"
#include "model/state/resource_flow.h"

namespace graft {
/// Where a checkpoint has a resource's content: one name for a variable, and for a table its keys and its values.
using StoredNames = std::vector<StoredName>;

/// The op that the model's saver runs to restore, or noOp.
[[nodiscard]] OpId restoreOpOf(const Model& model);

/// What the saver restores each resource from, found by following its restore op, also into functions. Without a
/// saver, any restore op counts. Of several keys for a variable, the one that is its own name wins.
[[nodiscard]] std::map<ResourceId, StoredNames> restoredNames(const Model& model, const ResourceFlow& flow);

/// The keys that the graph's own ops save under.
[[nodiscard]] std::set<std::string> savedKeys(const Graph& graph);
} // namespace graft
