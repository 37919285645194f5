#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

namespace graft {
class ActionSet;

/// The steps so far. Choosing one goes back, or forward, to the state after it.
class HistoryPanel : public QWidget {
    Q_OBJECT

public:
    HistoryPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent = nullptr);
};
} // namespace graft
