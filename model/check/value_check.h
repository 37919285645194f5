#pragma once
#include "model/base/progress.h"
#include "model/graph/inspection.h"

namespace graft {
/// Warns of values that make NaN whatever the input: weights that hold one, a negative variance, the root or the
/// logarithm of a negative constant.
void checkValues(Inspection& inspection, const Progress& progress);
} // namespace graft
