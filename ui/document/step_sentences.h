#pragma once
#include "model/edit/step.h"

#include <span>

namespace graft {
/// What steps that have run did, in a few words and without a full stop: `Pinned is_training to false`.
[[nodiscard]] std::string sentenceFor(std::span<const Step> steps);
} // namespace graft
