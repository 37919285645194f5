#pragma once
#include "model/targets/target.h"
#include "ui/document/workspace.h"

class QDialog;

namespace graft {
/// A copy of the model that has been adapted and tried, and is ready to be written.
struct AdaptedCopy {
    ModelPtr model;
    const Target* target = nullptr;
    /// The whole file, for a target that takes a converted one.
    std::shared_ptr<const std::string> converted;
    /// What trying it has shown.
    QString verdict;
};

/// Opens the dialog that adapts a copy for a target, and tries it there. It deletes itself when it closes.
QDialog* askExportTarget(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write);
} // namespace graft
