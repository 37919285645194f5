#pragma once

#include "model/run/model_pair.h"

namespace graft {
/// Tries to make two models differ: on each sample, or else in several trials for what was not given, in every
/// signature that both have, and in several calls if one keeps state. Errors are those of a ModelPair.
[[nodiscard]] Comparison compareModels(RunTask& task, const Model& first, const Model& second,
                                       const CompareOptions& options);

/// The original with its channels first wherever the edited model's were moved, so that both take the same inputs.
[[nodiscard]] Model withLayoutOf(const Model& edited, Model original);
} // namespace graft
