#pragma once
#include "ui/document/workspace.h"

class QDialog;

namespace graft {
/// Opens a form for any step, made from its syntax. `given` fills in fields and ticks flags, by parameter name.
/// The dialog deletes itself when it closes.
QDialog* askStep(Workspace& workspace, QWidget* parent, const QString& title, std::string_view step,
                 const std::map<std::string, std::string>& given = {});
} // namespace graft
