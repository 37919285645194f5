#pragma once

class QWidget;

namespace graft {
class ActionSet;

/// Lists every shortcut, and what the mouse does.
void showShortcuts(const ActionSet& actions, QWidget* parent);
void showAbout(QWidget* parent);
} // namespace graft
