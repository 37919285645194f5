#pragma once
#include "ui/document/workspace.h"

namespace graft {
/// Opens what a tensor held in the last run, which must have looked at it.
void showResult(Workspace& workspace, const TensorInModel& place, const std::string& name, const HeldValue& value,
                QWidget* parent);
} // namespace graft
