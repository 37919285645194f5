#pragma once
#include "model/targets/target.h"
#include "ui/document/workspace.h"

class QDialog;

namespace graft {
/// A copy of the model that has been adapted, and is ready to be written.
struct AdaptedCopy {
    ModelPtr model;
    const TargetInfo* target = nullptr;
    /// Whether the user wants it compared with the open model first.
    bool verifies = false;
};

/// Opens the dialog that adapts a copy for a target, and lists what that took. It deletes itself when it closes.
QDialog* askExportTarget(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write);
} // namespace graft
