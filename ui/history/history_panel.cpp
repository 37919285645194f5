#include "ui/history/history_panel.h"

#include "ui/widgets/action_set.h"

#include <QGridLayout>
#include <QToolButton>
#include <QUndoView>

namespace graft {
HistoryPanel::HistoryPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent) : QWidget(parent)
{
    auto* steps = new QUndoView(&workspace.document.history());
    steps->setAccessibleName("History");
    steps->setEmptyLabel("As opened");
    steps->setUniformItemSizes(true);
    steps->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    steps->setMinimumHeight(2 * fontMetrics().height());
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(4, 2, 4, 0);
    layout->addWidget(steps, 0, 0, 3, 1);
    for (const char* id : {"recipe.export", "recipe.apply"}) {
        auto* button = new QToolButton;
        button->setDefaultAction(actions.action(id));
        button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        layout->addWidget(button, layout->count() - 1, 1);
    }
}
} // namespace graft
