#pragma once
#include <QKeyEvent>

namespace graft {
/// Whether it is a press of either of the two Enter keys.
[[nodiscard]] inline bool pressesEnter(const QEvent& event)
{
    const int key = event.type() == QEvent::KeyPress ? static_cast<const QKeyEvent&>(event).key() : 0;
    return key == Qt::Key_Return || key == Qt::Key_Enter;
}
} // namespace graft
