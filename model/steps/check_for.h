#pragma once
#include "model/check/target_check.h"

namespace graft {
/// What is in the target's way, and then the problems of a plain check. Adapting is offered as a fix only if it
/// succeeds on a copy.
[[nodiscard]] Problems checkFor(const Model& model, const Target& target, const Progress& progress = {});
} // namespace graft
