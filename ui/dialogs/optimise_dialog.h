#pragma once
#include "ui/document/workspace.h"

class QDialog;

namespace graft {
/// Opens the dialog that freezes, simplifies and compresses as one gesture, and tells beforehand what that would give.
/// It deletes itself when it closes.
QDialog* askOptimisation(Workspace& workspace, QWidget* parent);

/// What to give `--to`: nothing for a model with a signature, and else its likely results.
[[nodiscard]] Words outputsToKeep(const Model& model);
} // namespace graft
