#pragma once
#include "model/diff/diff.h"

namespace graft {
/// How op `before` of `a` differs from op `after` of `b`. Empty if it does not. Leaves the function's name empty.
[[nodiscard]] std::optional<OpDifference> opDifference(const Graph& a, OpId before, const Graph& b, OpId after,
                                                       const Progress& progress = {});
} // namespace graft
