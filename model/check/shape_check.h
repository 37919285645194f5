#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// Shapes that conflict.
void checkShapes(Inspection& inspection);
} // namespace graft
