#pragma once
#include "model/shapes/call_inference.h"

namespace graft {
/// What all calls of the function agree on, of each argument. Empty if there is no call, or one cannot be followed.
[[nodiscard]] std::vector<Fact> argumentsFromCallers(const Function& function, CallInference& calls);
} // namespace graft
