#pragma once
#include "model/base/progress.h"
#include "model/graph/inspection.h"

namespace graft {
/// What can be told from one op and its producers: name, attrs, inputs, dtypes, colocation.
void checkOp(Inspection& inspection, OpId id);
/// The same for each of these, with the problems in that order.
void checkOps(Inspection& inspection, std::span<const OpId> ids, const Progress& progress);
/// Of those, only its type, attrs and inputs.
void checkOpComputation(Inspection& inspection, OpId id);
} // namespace graft
