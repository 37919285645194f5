#pragma once

namespace graft {
struct ActionContext;

/// Those that change the selected ops and tensors.
void addOpActions(ActionContext& context);
} // namespace graft
