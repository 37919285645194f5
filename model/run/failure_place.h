#pragma once
#include "model/run/flat_model.h"
#include "model/run/run_failure.h"

namespace graft {
/// TensorFlow's message about the flat graph, as a failure at the file's own op if it names one.
[[nodiscard]] RunFailure placeFailure(const FlatModel& flat, const std::string& message);

/// A message of TensorFlow's on one line, without its marks for ops, and of a bounded length.
[[nodiscard]] std::string tidyReason(const std::string& message);
} // namespace graft
