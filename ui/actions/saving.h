#pragma once
#include "model/formats/format.h"

#include <QStringList>

class QWidget;

namespace graft {
/// Calls `write` at once if nothing speaks against the save, and otherwise if the user still wants it. `doubts` are
/// further paragraphs that do.
void confirmSaving(QWidget* window, const Saving& saving, QStringList doubts, const std::function<void()>& write);
} // namespace graft
