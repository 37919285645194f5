#pragma once
#include "ui/document/focus.h"

class QDialog;

namespace graft {
/// Moves a dialog to the lower right of its window, over the panels as far as it can be, and has the canvas move the
/// selection out from under it.
void placeBesideSelection(QDialog& dialog, Focus& focus);
} // namespace graft
