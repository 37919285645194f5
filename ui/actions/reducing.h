#pragma once

namespace graft {
struct ActionContext;

/// Asks for a command, and highlights the smallest part of the model for which that still fails.
void askToReduce(ActionContext& context);
} // namespace graft
