#pragma once
#include "model/graph/model.h"

namespace graft {
/// The top-level ops that there is no point in waiting for: they only read variables or tables, or were such reads
/// before freezing. A TensorFlow 2 function waits for all its reads, which would keep every layer alive.
[[nodiscard]] OpSet opsNotWorthWaitingFor(const Model& model);
} // namespace graft
