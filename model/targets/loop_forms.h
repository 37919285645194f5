#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// For TensorFlow Lite, which needs the whole shape of a TensorList's elements where the list is made and stacked.
[[nodiscard]] std::optional<Obstacle> openListShape(TargetView& view, OpId id);

/// For TensorFlow.js, which fills a list in place, so that two loops must not start from one.
[[nodiscard]] std::optional<Obstacle> sharedList(TargetView& view, OpId id);

/// For TensorFlow.js, which takes the shape -1 for that of a scalar.
[[nodiscard]] std::optional<Obstacle> listOfUnknownRank(TargetView& view, OpId id);

/// For TensorFlow.js, which frees all that a function has computed but its results, also if it is in a list.
[[nodiscard]] std::optional<Obstacle> itemThatIsFreed(TargetView& view, OpId id);

/// For the read of a TensorArray that is filled once, from one tensor. Nothing for any other op.
[[nodiscard]] std::optional<Cure> arrayReadAsGather(TargetView& view, OpId id);
} // namespace graft
