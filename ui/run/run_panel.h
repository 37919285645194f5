#pragma once
#include "ui/document/workspace.h"
#include "ui/widgets/action_set.h"

#include <QScrollArea>

class QLabel;
class QLineEdit;
class QPushButton;

namespace graft {
class ElidedLabel;
class Overlay;

/// What to feed, what came out, and whether the edits have kept the numbers.
class RunPanel : public QScrollArea {
    Q_OBJECT

public:
    RunPanel(Workspace& workspace, const ActionSet& actions, const Overlay& overlay, QWidget* parent = nullptr);

private:
    [[nodiscard]] QWidget* buildProblemBox();
    void refresh();
    void showVerdict();

    Workspace& m_workspace;
    QWidget* m_progress;
    QWidget* m_problemBox = nullptr;
    QLabel* m_problem;
    QPushButton* m_trust;
    QPushButton* m_choosePython;
    QPushButton* m_goToProblem;
    QLabel* m_verdict;
    QLineEdit* m_samples;
    ElidedLabel* m_python;
};
} // namespace graft
