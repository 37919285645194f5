#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"
#include "model/graph/problem.h"

namespace graft {
/// Every problem of the top level and of each function.
[[nodiscard]] Problems checkModel(const Model& model, const Progress& progress = {});
/// The same, and as errors the op types, attrs and attr values that the runtime with this op list would refuse.
[[nodiscard]] Problems checkAgainst(const Model& model, const tf::OpList& runtime, const Progress& progress = {});
/// The errors that leave open what the model computes: of types, attrs, inputs, cycles and loop frames.
[[nodiscard]] Problems computationErrors(const Model& model);
} // namespace graft
