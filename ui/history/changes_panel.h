#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

#include <array>

class QCheckBox;
class QLabel;
class QPushButton;

namespace graft {
class ActionSet;
class RowsView;

/// How the model differs from what it was when opened, or from another file.
class ChangesPanel : public QWidget {
    Q_OBJECT

public:
    ChangesPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent = nullptr);

private:
    /// What the list can be filtered by.
    enum Kind : std::uint8_t { Added, Removed, Changed, Renamed, Shapes, KindCount };

    [[nodiscard]] static Kind kindOf(const OpDifference& difference);
    void showChanges();
    void choose(int row);

    Workspace& m_workspace;
    RowsView* m_rows;
    QLabel* m_summary;
    QPushButton* m_stop;
    std::array<QCheckBox*, KindCount> m_filters{};
    /// What is not about one op comes first, and ops that compute the same last.
    std::vector<std::string> m_notes;
    std::vector<const OpDifference*> m_ops;
};
} // namespace graft
