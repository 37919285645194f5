#pragma once
#include "model/check/inspection.h"

namespace graft {
/// The names in signatures, savers, assets and collections. For the top level only.
void checkContainer(Inspection& inspection);
} // namespace graft
