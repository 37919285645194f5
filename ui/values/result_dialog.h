#pragma once
#include "ui/document/workspace.h"

namespace graft {
/// Opens what a tensor held in the last run, which must have looked at it.
void showResult(Workspace& workspace, const TensorInModel& place, const std::string& name, const HeldValue& value,
                QWidget* parent);
/// The same for a tensor of the graph in focus that follows from constants.
void showFoldedValue(Workspace& workspace, Tensor tensor, QWidget* parent);
} // namespace graft
