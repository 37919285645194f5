#pragma once
#include "model/base/progress.h"
#include "model/targets/obstacle.h"

namespace graft {
/// At most one for each op that the target would have to load: the top level's first, each graph's in file order. A
/// model with TensorFlow.js's fused ops must have had them replaced, unless that is the target.
[[nodiscard]] std::vector<Obstacle> findObstacles(const Model& model, const Target& target,
                                                  const Progress& progress = {});
/// For a target that is lowered, and a model that is frozen: the ops on which that fails.
[[nodiscard]] std::vector<Obstacle> findUnwritable(const Model& model, const Target& target,
                                                   const Progress& progress = {});
} // namespace graft
