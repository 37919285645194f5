#pragma once

#include "ui/document/workspace.h"

namespace graft {
/// Offers to turn a training graph into one for inference. It shows the outputs, flags and dropouts that it has found.
void askInferenceGraph(Workspace& workspace, QWidget* parent);
} // namespace graft
