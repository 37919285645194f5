#pragma once
#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind compressStep();

/// `float16` or `uint8`, if most elements of the model's large constants are stored so. Else empty.
[[nodiscard]] std::string compressionOf(const Model& model);
} // namespace graft
