#pragma once

namespace graft {
struct ActionContext;

/// Seeds, stops, and what is done with a walk.
void addWalkActions(ActionContext& context);
} // namespace graft
