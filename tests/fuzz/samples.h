#pragma once
#include "model/graph/model.h"
#include "tests/fuzz/target.h"

namespace graft::fuzz {
/// Small binary MetaGraphDefs: a plain net, a cond, a loop, calls, variables, and a broken graph. Each has the ops `x`,
/// `p`, `a` and `y`, so that one step fits many.
[[nodiscard]] const Inputs& sampleMetaGraphs();

/// Binary GraphDefs of one op of that type, on inputs of a few ranks and constants. None for an unknown type.
[[nodiscard]] Inputs graphsAround(const std::string& type, tf::DataType dtype);

/// One attr can give an op a million ports. A step takes seconds on that, and under the sanitizers it looks like a
/// hang.
[[nodiscard]] bool hasVeryWideOp(const Model& model);
} // namespace graft::fuzz
