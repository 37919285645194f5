#pragma once
#include "model/check/inspection.h"

namespace graft {
/// What can be told from one op and its producers: name, attrs, inputs, dtypes, colocation.
void checkOp(Inspection& inspection, OpId id);
} // namespace graft
