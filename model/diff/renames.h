#pragma once
#include "model/diff/op_diff.h"

namespace graft {
/// Among the ops without a partner, those that do the same to the same inputs under another name, as their ids in `a`
/// and in `b`. An op without inputs must also keep a reader, if it had one.
[[nodiscard]] std::vector<std::pair<OpId, OpId>> findRenames(const GraphComparison& graphs);
} // namespace graft
