#pragma once

namespace graft {
struct ActionContext;

/// The camera, opening and closing scopes, and what is drawn.
void addViewActions(ActionContext& context);
} // namespace graft
