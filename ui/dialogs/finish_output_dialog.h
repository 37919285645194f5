#pragma once
#include "ui/document/workspace.h"

namespace graft {
/// Offers the usual outputs behind a classifier's scores: probabilities, the top classes, and their labels.
void askOutputFinish(Workspace& workspace, QWidget* parent);
} // namespace graft
