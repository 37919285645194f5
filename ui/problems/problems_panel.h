#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace graft {
class RowsView;

/// What the checker finds after each edit. A row leads to its op, and offers its fix.
class ProblemsPanel : public QWidget {
    Q_OBJECT

public:
    explicit ProblemsPanel(Workspace& workspace, QWidget* parent = nullptr);

private:
    void showProblems();
    void choose(int row);
    void fix(int row);

    Workspace& m_workspace;
    RowsView* m_rows;
    QLabel* m_summary;
    QComboBox* m_target;
    QPushButton* m_fix;
    QPushButton* m_forgetRuntime;
};

/// `2 errors, 1 warning`, `No problems` or `Not checked yet`.
[[nodiscard]] QString problemTally(const Analysis& analysis);
} // namespace graft
