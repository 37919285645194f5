#pragma once

#include "model/run/model_pair.h"

namespace graft {
/// After a call of both: finds the first op from which differences lead to the outputs whose gaps are too large, and
/// notes it in the comparison. Side `which` is compared with the first, so 0 is for a model that differs from itself.
void findFirstDifference(ModelPair& pair, int which, std::span<const Gap> gaps, Comparison& comparison);
} // namespace graft
