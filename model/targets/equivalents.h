#pragma once
#include "model/targets/obstacle.h"

// Other spellings of an op that depend on its attrs or sizes, and so cannot stand in equivalents.rules.

namespace graft {
/// For an op whose type or form a target lacks. Nothing if there is none.
[[nodiscard]] std::optional<Cure> equivalentOf(TargetView& view, OpId id);

/// How many groups of channels a Conv2D works in, as far as is known. 1 for any other op.
[[nodiscard]] std::int64_t groupsOf(TargetView& view, OpId id);
/// Such a convolution as a depthwise one, or as one for each group.
[[nodiscard]] std::optional<Cure> groupsApart(TargetView& view, OpId id);
} // namespace graft
