#pragma once
#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind rerouteStep();
[[nodiscard]] StepKind replaceStep();
[[nodiscard]] StepKind cutStep();
[[nodiscard]] StepKind extractStep();
[[nodiscard]] StepKind constStep();

/// The `OLD=NEW` arguments, in the order given. Refuses an OLD with two different NEWs.
[[nodiscard]] std::vector<std::pair<Tensor, Tensor>> replacementPairs(const Graph& graph, const Arguments& arguments);

/// A Placeholder that can stand in for the tensor. Refuses if the dtype is neither given nor known.
[[nodiscard]] Op placeholderFor(PatchBuilder& patch, Tensor tensor, std::string name, std::optional<DType> dtype,
                                const Shape& shape);

/// Commits, and removes the functions that the top level no longer reaches.
void removeUnreachedFunctions(PatchBuilder& patch);
} // namespace graft
