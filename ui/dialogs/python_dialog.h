#pragma once
#include "ui/document/run_state.h"

class QWidget;

namespace graft {
/// Lets the user choose a Python and its custom ops. `then` runs unless that is cancelled.
void askPython(RunState& run, QWidget* parent, std::function<void()> then = {});
} // namespace graft
