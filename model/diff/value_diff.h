#pragma once
#include "model/base/progress.h"
#include "model/values/dtype.h"

#include <optional>

namespace graft {
/// One line on how two values differ, such as `3 of 12 elements differ, by at most 0.5`. Empty if they have the same
/// dtype, shape and elements, in whatever encoding. A NaN equals a NaN, and the two zeros differ.
[[nodiscard]] std::optional<std::string> valueDifference(const tf::TensorProto& before, const tf::TensorProto& after,
                                                         const Progress& progress = {});
} // namespace graft
