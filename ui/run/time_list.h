#pragma once
#include "ui/canvas/overlay.h"

#include <QWidget>

class QLabel;

namespace graft {
class RowsView;

/// While the picture is coloured by time: the last run's total, and the slowest boxes on screen.
class TimeList : public QWidget {
public:
    TimeList(Workspace& workspace, const Overlay& overlay);

private:
    void refresh();

    Workspace& m_workspace;
    const Overlay& m_overlay;
    QLabel* m_total;
    RowsView* m_rows;
    ScenePtr m_scene;
    std::shared_ptr<const RunNumbers> m_numbers;
    std::vector<BoxId> m_slowest;
};
} // namespace graft
