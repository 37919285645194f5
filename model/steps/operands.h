#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// The `OLD=NEW` arguments, in the order given. Refuses an OLD with two different NEWs.
[[nodiscard]] std::vector<std::pair<Tensor, Tensor>> replacementPairs(const Graph& graph, const Arguments& arguments);

/// Refuses what is not stored as a node: a function's argument or result, or a name that only inputs have.
[[nodiscard]] OpId resolveNode(const Graph& graph, std::string_view name);
/// In file order, each once. A name that ends with a slash stands for every node in that scope.
[[nodiscard]] std::vector<OpId> resolveSelection(const Graph& graph, const Words& names);

[[nodiscard]] std::vector<OpId> producersOf(const std::set<Tensor>& tensors);
/// The tensor's dtype, else what its consumers need, else `DT_INVALID`.
[[nodiscard]] DType evidentType(const Graph& graph, Tensor tensor);

/// Commits, and removes the functions that the top level no longer reaches.
void removeUnreachedFunctions(PatchBuilder& patch);

/// Does the work of a step that takes no file, in the patch's graph, as a part of another.
void runInside(PatchBuilder& patch, const StepKind& kind, const Words& words);
} // namespace graft
