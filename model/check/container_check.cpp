#include "model/check/check.h"

namespace graft {
void checkContainer(Inspection& /*inspection*/) {}
} // namespace graft
