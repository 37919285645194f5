#pragma once
#include "model/check/inspection.h"

namespace graft {
/// What takes the whole graph: cycles and loop frames.
void checkStructure(Inspection& inspection);
} // namespace graft
