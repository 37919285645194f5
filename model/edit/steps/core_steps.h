#pragma once
#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind rerouteStep();
[[nodiscard]] StepKind replaceStep();
[[nodiscard]] StepKind cutStep();
[[nodiscard]] StepKind extractStep();
[[nodiscard]] StepKind pinStep();
[[nodiscard]] StepKind bypassStep();
[[nodiscard]] StepKind deleteStep();
[[nodiscard]] StepKind renameStep();
[[nodiscard]] StepKind constStep();
[[nodiscard]] StepKind setShapeStep();
/// add, name-output and duplicate.
[[nodiscard]] std::vector<StepKind> addingSteps();
/// swap, set-input, add-control and remove-control.
[[nodiscard]] std::vector<StepKind> wiringSteps();
/// set-attr, unset-attr, set-value and set-device.
[[nodiscard]] std::vector<StepKind> attrSteps();
/// import and paste.
[[nodiscard]] std::vector<StepKind> joiningSteps();
/// clear-devices, add-defaults and strip-defaults.
[[nodiscard]] std::vector<StepKind> portabilitySteps();

/// The `OLD=NEW` arguments, in the order given. Refuses an OLD with two different NEWs.
[[nodiscard]] std::vector<std::pair<Tensor, Tensor>> replacementPairs(const Graph& graph, const Arguments& arguments);

/// Refuses what is not stored as a node: a function's argument or result, or a name that only inputs have.
[[nodiscard]] OpId resolveNode(const Graph& graph, std::string_view name);
/// In file order, each once. A name that ends with a slash stands for every node in that scope.
[[nodiscard]] std::vector<OpId> resolveSelection(const Graph& graph, const Words& names);

/// The tensor's dtype, else what its consumers need, else `DT_INVALID`.
[[nodiscard]] DType evidentType(const Graph& graph, Tensor tensor);
/// Whether the tensor has a value only on one branch of a cond, or only in the body of a loop.
[[nodiscard]] bool liesOnBranch(const Graph& graph, Tensor tensor);
/// An Identity that reads a Switch. Control edges from it are what ties constants to that branch.
[[nodiscard]] bool isBranchPivot(const Graph& graph, OpId id);

/// Sets each `K=V` or `K:TYPE=V`, reading V as the attr's type.
void assignAttrs(Op& op, const std::vector<Arguments::Entry>& pairs, const StepInput& input);

/// A Placeholder that can stand in for the tensor. Refuses if the dtype is neither given nor known.
[[nodiscard]] Op placeholderFor(PatchBuilder& patch, Tensor tensor, std::string name, std::optional<DType> dtype,
                                const Shape& shape);
/// A free name for the Placeholder that stands in for the tensor while its op stays.
[[nodiscard]] std::string placeholderName(PatchBuilder& patch, Tensor tensor);

/// Commits, and removes the functions that the top level no longer reaches.
void removeUnreachedFunctions(PatchBuilder& patch);
} // namespace graft
