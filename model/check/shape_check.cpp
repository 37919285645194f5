#include "model/check/check.h"

namespace graft {
void checkShapes(Inspection& /*inspection*/) {}
} // namespace graft
