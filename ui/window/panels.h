#pragma once
#include "ui/actions/action_context.h"

class QDockWidget;
class QMainWindow;

namespace graft {
/// The docks around the canvas. Each comes forward when it has something new to show.
class Panels : public QObject {
    Q_OBJECT

public:
    /// Adds the actions that lead to each panel.
    Panels(QMainWindow& window, ActionContext& context);

    /// All are hidden on the start page. This shows the usual ones, or restores a state of the window's.
    void showAll(const QByteArray& state);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QDockWidget* addDock(const char* id, const QString& title, const char* shortcut, Qt::DockWidgetArea area,
                         QWidget* content);
    /// Brings a bottom panel forward, tall enough for some rows.
    void showList(QDockWidget* dock);
    [[nodiscard]] bool isBottomHidden() const;
    void followWorkspace();

    QMainWindow& m_window;
    ActionContext& m_actionContext;
    QDockWidget* m_outline;
    QDockWidget* m_inspector;
    QDockWidget* m_walk;
    QDockWidget* m_signatures;
    QDockWidget* m_run;
    QDockWidget* m_history;
    QDockWidget* m_problems;
    QDockWidget* m_changes;
    int m_errorsSeen = 0;
    bool m_wasEdited = false;
    bool m_hadWalk = false;
    bool m_runHadNews = false;
    ModelPtr m_baselineSeen;
    QString m_runtimeSeen;
};
} // namespace graft
