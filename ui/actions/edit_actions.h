#pragma once

namespace graft {
struct ActionContext;

/// Undo, the clipboard, selecting and deleting.
void addEditActions(ActionContext& context);
} // namespace graft
