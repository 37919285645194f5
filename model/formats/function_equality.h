#pragma once
#include "model/graph/library.h"

namespace graft {
/// Whether both would be saved as the same bytes.
[[nodiscard]] bool sameFunction(const Function& a, const Function& b);
} // namespace graft
