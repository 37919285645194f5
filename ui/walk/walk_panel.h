#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

class QCheckBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QTabBar;

namespace graft {
class ActionSet;
class NameEdit;
class RowsView;

/// States the walk, and lists its result.
class WalkPanel : public QWidget {
    Q_OBJECT

public:
    WalkPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent = nullptr);

private:
    enum class Part : std::uint8_t { From, To, Stop };

    [[nodiscard]] QLayout* makeEntry();
    [[nodiscard]] QLayout* makeOptions();
    void addTyped(Part part);
    void removeEnd(int row);
    void applyOptions();
    void showQuery();
    void showResult();
    void goToResult(int row);

    Workspace& m_workspace;
    NameEdit* m_entry;
    RowsView* m_ends;
    std::vector<std::pair<Part, OpOrTensor>> m_listedEnds;
    QCheckBox* m_control;
    QCheckBox* m_seedsIn;
    QCheckBox* m_union;
    QCheckBox* m_throughCalls;
    QLineEdit* m_within;
    QLineEdit* m_skipped;
    QLabel* m_summary;
    QTabBar* m_tabs;
    RowsView* m_result;
};
} // namespace graft
