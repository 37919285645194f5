#pragma once
#include "ui/document/workspace.h"
#include "ui/outline/outline_model.h"

#include <QTreeView>

namespace graft {
/// The tree of the graph in focus, whose selection is the shared one.
class OutlineView : public QTreeView {
    Q_OBJECT

public:
    explicit OutlineView(Workspace& workspace, QWidget* parent = nullptr);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    void rebuild();
    void showTree(OutlineTree tree);
    void followSelection();
    void go(const QModelIndex& index);

    Workspace& m_workspace;
    OutlineModel m_model;
    std::set<std::string> m_openKeys;
    /// As on the canvas.
    bool m_foldsParameters = true;
    bool m_isSyncing = false;
    Job m_job;
};
} // namespace graft
