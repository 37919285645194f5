#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// What the op names outside its inputs: its device, the ops that it is colocated with, and functions.
void checkOpReferences(Inspection& inspection, OpId id);
/// Versions, and the library as a whole.
void checkVersionsAndLibrary(Inspection& inspection);
} // namespace graft
