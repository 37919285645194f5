#pragma once
#include "tests/fuzz/target.h"

namespace graft::fuzz {
/// Small binary MetaGraphDefs: a plain net, a cond, a loop, calls, variables, and a broken graph. Each has the ops `x`,
/// `p`, `a` and `y`, so that one step fits many.
[[nodiscard]] const Inputs& sampleMetaGraphs();
} // namespace graft::fuzz
