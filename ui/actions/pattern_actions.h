#pragma once

namespace graft {
struct ActionContext;

/// Finding and replacing, and the edits that take an expression.
void addPatternActions(ActionContext& context);
} // namespace graft
