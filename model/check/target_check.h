#pragma once
#include "model/base/progress.h"
#include "model/graph/problem.h"
#include "model/targets/target.h"

namespace graft {
/// As errors, what the target would refuse or silently get wrong.
[[nodiscard]] Problems targetProblems(const Model& model, const Target& target, const Progress& progress = {});
} // namespace graft
