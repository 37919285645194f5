#pragma once

#include "ui/document/workspace.h"

namespace graft {
/// Offers to give a classifier other classes: some of its own, or those of new weights.
void askClasses(Workspace& workspace, QWidget* parent);
} // namespace graft
