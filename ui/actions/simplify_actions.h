#pragma once

namespace graft {
struct ActionContext;

/// What makes the model smaller: optimising, compressing, and dropping what no output needs.
void addSimplifyActions(ActionContext& context);
} // namespace graft
