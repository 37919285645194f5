#include "ui/dialogs/help.h"

#include "ui/dialogs/dialog.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QApplication>
#include <QLabel>
#include <QVBoxLayout>

namespace graft {
void showShortcuts(const ActionSet& actions, QWidget* parent)
{
    QList<QStringList> rows{
        {"Drag; Shift+arrows; Page keys", "Pan"},
        {"Wheel; pinch", "Zoom at the pointer"},
        {"Click; Ctrl+click; Shift+drag", "Select; add to the selection; select an area"},
        {"Double-click; Enter", "Open a scope, enter a function, or show a value"},
        {"Double-click on an edge", "After a run, show what it carried"},
        {"Drag from an output's dot", "Make another op read that output, or on a free place add one"},
        {"Arrows", "Move along edges, or to a neighbour"},
        {"Right-click; Menu key", "What applies to the selection"},
        {"Enter; Space (in the inspector)", "Follow a link; edit a value"}};
    for (const QAction* action : actions.all())
        if (!action->shortcut().isEmpty())
            rows.append({action->shortcut().toString(QKeySequence::NativeText), action->statusTip()});
    auto* dialog = new Dialog(parent, "Shortcuts", "window.md");
    dialog->resize(900, 560);
    auto* list = new RowsView("Shortcuts", {34, 0});
    list->setRows(rows.size(), [rows](int row) { return RowCells{rows[row]}; });
    dialog->body().addWidget(list);
    dialog->show();
}

void showAbout(QWidget* parent)
{
    auto* dialog = new Dialog(parent, "About Graft", {});
    dialog->setMinimumWidth(0);
    dialog->body().addWidget(headingLabel("Graft " + QApplication::applicationVersion(), TypeSize::Title));
    dialog->body().addWidget(new QLabel("A desktop editor for TensorFlow graphs."));
    dialog->body().addWidget(hintLabel("Built with Qt, Graphviz and Protocol Buffers."));
    dialog->open();
}
} // namespace graft
