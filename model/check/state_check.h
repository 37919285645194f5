#pragma once
#include "model/check/inspection.h"

namespace graft {
/// What would stop the model's loaders, or leave them with state that nothing fills, were it saved as a SavedModel.
/// For the top level only.
void checkLoading(Inspection& inspection);

/// The errors of that kind in a model that is about to become a SavedModel. None for one that is one already, since
/// its checks include them.
[[nodiscard]] std::vector<std::string> errorsOnBecomingSavedModel(const Model& model);
} // namespace graft
