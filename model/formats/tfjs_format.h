#pragma once
#include "model/formats/format.h"

namespace graft {
/// A TensorFlow.js graph model: a JSON file with its weight files beside it.
[[nodiscard]] const Format& tfjsFormat();
} // namespace graft
