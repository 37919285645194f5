#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace graft {
class ActionSet;

/// The status bar's right side: the format, the problems and the verdict. The last two lead to their panels.
class StatusSummary : public QWidget {
public:
    StatusSummary(Workspace& workspace, const ActionSet& actions);

    /// There must be a model.
    void refresh();

private:
    Workspace& m_workspace;
    QLabel* m_format;
    QToolButton* m_problems;
    QToolButton* m_verdict;
};
} // namespace graft
