#pragma once
#include "ui/document/workspace.h"

namespace graft {
/// Offers the usual ways of turning what callers have into what an input takes: decoding, resizing and scaling.
void askInputPreparation(Workspace& workspace, QWidget* parent);
} // namespace graft
