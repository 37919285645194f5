#include "ui/history/changes_panel.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/rows_view.h"

#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

namespace graft {
ChangesPanel::ChangesPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_rows(new RowsView("Changes", {36, 10, 0}))
    , m_summary(plainLabel())
    , m_stop(new QPushButton("Stop Comparing"))
{
    auto* top = new QHBoxLayout;
    top->addWidget(m_summary, 1);
    top->addWidget(m_stop);
    for (const char* id : {"changes.opened", "changes.file"}) {
        auto* button = new QToolButton;
        button->setDefaultAction(actions.action(id));
        top->addWidget(button);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 2, 4, 0);
    layout->addLayout(top);
    layout->addWidget(m_rows);
    connect(&workspace.analysis, &Analysis::changesChanged, this, &ChangesPanel::showChanges);
    connect(m_rows, &RowsView::chosen, this, &ChangesPanel::choose);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_workspace.analysis.compareWith(nullptr, {}); });
    showChanges();
}

void ChangesPanel::showChanges()
{
    const Analysis& analysis = m_workspace.analysis;
    const ModelDiff& diff = analysis.changes();
    m_notes = diff.notes;
    m_notes.insert(m_notes.end(), diff.warnings.begin(), diff.warnings.end());
    for (const std::string& name : diff.addedFunctions)
        m_notes.push_back("function added: " + name);
    for (const std::string& name : diff.removedFunctions)
        m_notes.push_back("function removed: " + name);
    m_ops.clear();
    std::array<int, 3> counts{};
    for (const OpDifference& difference : diff.ops) {
        m_ops.push_back(&difference);
        ++counts[static_cast<int>(difference.change)];
    }
    std::ranges::stable_partition(m_ops, [](const OpDifference* difference) { return !difference->isMinor; });
    m_stop->setVisible(analysis.baseline() != nullptr);
    m_summary->setText(!analysis.baseline() ? QString("Choose what to compare with.")
                                            : QString("Against %1: %2 added, %3 removed, %4 changed.")
                                                  .arg(analysis.baselineName(), toQt(withCommas(counts[0])),
                                                       toQt(withCommas(counts[1])), toQt(withCommas(counts[2]))));
    m_rows->setRows(m_notes.size() + m_ops.size(), [this](int row) -> RowCells {
        if (row < std::ssize(m_notes))
            return {{"Model", "", labelText(m_notes[row])}};
        const OpDifference& difference = *m_ops[row - m_notes.size()];
        const Theme theme = Theme::from(palette());
        const int kind = static_cast<int>(difference.change);
        return {
            {labelText(difference.name), std::array{"added", "removed", "changed"}[kind],
             labelText(cat(difference.function.empty() ? "" : cat("in ", difference.function, "  "),
                           join(difference.details, ";  ")))},
            swatchIcon(difference.isMinor ? theme.border : std::array{theme.added, theme.error, theme.warning}[kind])};
    });
}

void ChangesPanel::choose(int row)
{
    if (row >= std::ssize(m_notes))
        m_workspace.focus.goTo(m_ops[row - m_notes.size()]->function, m_ops[row - m_notes.size()]->after);
}
} // namespace graft
