#pragma once
#include "model/formats/format.h"

namespace graft {
/// TensorBoard's log, which is only read.
[[nodiscard]] const Format& eventsFormat();
} // namespace graft
