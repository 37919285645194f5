#include "ui/dialogs/help.h"

#include "ui/widgets/action_set.h"
#include "ui/widgets/rows_view.h"

#include <QApplication>
#include <QDialogButtonBox>
#include <QMessageBox>
#include <QVBoxLayout>

namespace graft {
void showShortcuts(const ActionSet& actions, QWidget* parent)
{
    QList<QStringList> rows{{"Drag; Shift+arrows; Page keys", "Pan"},
                            {"Wheel; pinch", "Zoom at the pointer"},
                            {"Click; Ctrl+click; Shift+drag", "Select; add to the selection; select an area"},
                            {"Double-click; Enter", "Open a scope, enter a function, or show a value"},
                            {"Double-click on an edge", "After a run, show what it carried"},
                            {"Drag from an output's dot", "Make another op read that output"},
                            {"Arrows", "Move along edges, or to a neighbour"},
                            {"Right-click; Menu key", "What applies to the selection"},
                            {"Enter; Space (in the inspector)", "Follow a link; edit a value"}};
    for (const QAction* action : actions.all())
        if (!action->shortcut().isEmpty())
            rows.append({action->shortcut().toString(QKeySequence::NativeText), action->statusTip()});
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Shortcuts");
    dialog->resize(760, 560);
    auto* list = new RowsView("Shortcuts", {34, 0});
    list->setRows(rows.size(), [rows](int row) { return RowCells{rows[row]}; });
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(list);
    layout->addWidget(buttons);
    dialog->show();
}

void showAbout(QWidget* parent)
{
    auto* box = new QMessageBox(
        QMessageBox::NoIcon, "About Graft",
        "Graft " + QApplication::applicationVersion() +
            "\n\nA desktop editor for TensorFlow graphs.\nBuilt with Qt, Graphviz and Protocol Buffers.",
        QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}
} // namespace graft
