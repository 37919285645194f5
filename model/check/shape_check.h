#pragma once
#include "model/check/inspection.h"

namespace graft {
/// Shapes that conflict.
void checkShapes(Inspection& inspection);
} // namespace graft
