#pragma once

namespace graft {
struct ActionContext;

/// From now on tells what each step did or why it was refused, and selects what it made.
void reportOutcomes(ActionContext& context);
} // namespace graft
