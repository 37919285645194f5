#pragma once

class QMainWindow;
class QMenu;
class QToolBar;

namespace graft {
class ActionSet;

/// The parts that the window fills or shows later.
struct Menus {
    QMenu* recent;
    QMenu* graphs;
    QToolBar* toolBar;
};

/// Puts every action in its menu, and the commonest on a tool bar.
[[nodiscard]] Menus buildMenus(QMainWindow& window, const ActionSet& actions);
} // namespace graft
