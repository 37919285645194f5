#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// What would stop the model's loaders, or leave them with state that nothing fills, were it saved as a SavedModel.
/// For the top level only.
void checkLoading(Inspection& inspection);
} // namespace graft
