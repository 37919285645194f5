#pragma once
#include "model/formats/format.h"

namespace graft {
/// A bare graph with its functions.
[[nodiscard]] const Format& graphDefFormat();
} // namespace graft
