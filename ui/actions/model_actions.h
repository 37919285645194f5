#pragma once

namespace graft {
struct ActionContext;

/// Steps on the whole model, reports and recipes.
void addModelActions(ActionContext& context);
} // namespace graft
