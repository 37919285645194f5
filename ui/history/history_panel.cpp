#include "ui/history/history_panel.h"

#include "ui/widgets/action_set.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QGridLayout>
#include <QToolButton>

namespace graft {
HistoryPanel::HistoryPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent) : QWidget(parent)
{
    auto* rows = new RowsView("History", {0, 0});
    rows->setTextElideMode(Qt::ElideRight);
    auto* layout = new QGridLayout(this);
    layout->setVerticalSpacing(spacing::small);
    layout->addWidget(rows, 0, 0, 3, 1);
    layout->addWidget(buttonFor(actions.action("recipe.export")), 0, 1);
    layout->addWidget(buttonFor(actions.action("recipe.apply")), 1, 1);

    Document& document = workspace.document;
    connect(&document, &Document::changed, this, [rows, &document] {
        const QUndoStack& history = document.history();
        // Row N is the state after N entries.
        rows->setRows(history.count() + 1, [&document, &history](int row) -> RowCells {
            if (row == 0 || row > history.count())
                return {{"As opened"}};
            return {{document.sentence(row - 1) + (row > history.index() ? " (undone)" : ""), history.text(row - 1)}};
        });
        rows->selectRow(history.index());
    });
    connect(rows, &RowsView::chosen, &document.history(), &QUndoStack::setIndex);
}
} // namespace graft
