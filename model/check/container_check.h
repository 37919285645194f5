#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// The names in signatures, savers, assets and collections. For the top level only.
void checkContainer(Inspection& inspection);
} // namespace graft
