#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Twins are signatures of a TensorFlow 2 model that compute the same, such as Keras 3's `serve` and `serving_default`.
/// Where a step has changed or removed one of them only, both become the one that was changed or is left.
/// Call it once references have followed the step.
void keepTwinsAlike(PatchBuilder& patch);

/// The keys of the signatures that are twins of this one, without its own.
[[nodiscard]] std::vector<std::string> twinsOf(const Model& model, const std::string& key);
} // namespace graft
