#include "ui/history/changes_panel.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

#include <numeric>

namespace graft {
namespace {
constexpr std::array changeKindNames{"Added", "Removed", "Changed", "Renamed", "Recorded shapes"};
}

ChangesPanel::ChangesPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_rows(new RowsView("Changes", {50, 10, 0}))
    , m_summary(plainLabel())
    , m_stop(new QPushButton("Stop Comparing"))
{
    auto* top = new QHBoxLayout;
    top->addWidget(m_summary, 1);
    auto* filters = new QHBoxLayout;
    for (int kind = 0; kind < KindCount; ++kind) {
        auto* filter = m_filters[kind] = new QCheckBox;
        filter->setAccessibleName(changeKindNames[kind]);
        filter->setChecked(kind != Shapes);
        filters->addWidget(filter);
        connect(filter, &QCheckBox::toggled, this, &ChangesPanel::showChanges);
    }
    filters->addStretch();
    m_filters[Shapes]->setToolTip("Ops of which only the recorded shapes changed");
    top->addWidget(m_stop);
    top->addWidget(buttonFor(actions.action("changes.opened"), "Since Opened"));
    top->addWidget(buttonFor(actions.action("changes.file"), "With a Model…"));
    auto* layout = new QVBoxLayout(this);
    m_rows->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    layout->addLayout(top);
    layout->addLayout(filters);
    layout->addWidget(m_rows, 1);
    connect(&workspace.analysis, &Analysis::changesChanged, this, &ChangesPanel::showChanges);
    connect(m_rows, &RowsView::chosen, this, &ChangesPanel::choose);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_workspace.analysis.compareWith(nullptr, {}); });
    showChanges();
}

ChangesPanel::Kind ChangesPanel::kindOf(const OpDifference& difference)
{
    if (difference.change == Change::Changed)
        return difference.isOnlyShapes ? Shapes : Changed;
    return !difference.otherName.empty() ? Renamed : difference.change == Change::Added ? Added : Removed;
}

void ChangesPanel::showChanges()
{
    const Analysis& analysis = m_workspace.analysis;
    const ModelDiff& diff = analysis.changes();
    std::array<std::int64_t, KindCount> counts{};
    const auto countAndAsk = [&](Kind kind) {
        ++counts[kind];
        return m_filters[kind]->isChecked();
    };
    m_notes = diff.warnings;
    const auto addNotes = [&](Kind kind, const std::vector<std::string>& notes, const std::string& prefix = {}) {
        for (const std::string& note : notes)
            if (countAndAsk(kind))
                m_notes.push_back(prefix + note);
    };
    addNotes(Changed, diff.notes);
    addNotes(Added, diff.addedFunctions, "function added: ");
    addNotes(Removed, diff.removedFunctions, "function removed: ");
    addNotes(Shapes, diff.shapeNotes);
    m_ops.clear();
    for (const OpDifference& difference : diff.ops) {
        // A renamed op has one row, under its new name.
        const bool isOldName = difference.change == Change::Removed && !difference.otherName.empty();
        if (!isOldName && countAndAsk(kindOf(difference)))
            m_ops.push_back(&difference);
    }
    std::ranges::stable_partition(m_ops, [](const OpDifference* difference) { return !difference->isMinor; });

    const bool isComparing = analysis.baseline() != nullptr;
    const std::int64_t total = std::reduce(counts.begin(), counts.end());
    const std::int64_t hidden = total + std::ssize(diff.warnings) - std::ssize(m_notes) - std::ssize(m_ops);
    for (int kind = 0; kind < KindCount; ++kind) {
        m_filters[kind]->setText(toQt(cat(changeKindNames[kind], " (", withCommas(counts[kind]), ')')));
        m_filters[kind]->setVisible(isComparing);
    }
    m_stop->setVisible(isComparing);
    const std::string tally =
        cat(counted(total, "difference"), hidden > 0 ? cat(", ", withCommas(hidden), " hidden") : "");
    m_summary->setText(isComparing ? QString("Against %1: %2.").arg(analysis.baselineName(), toQt(tally))
                                   : QString("Choose what to compare with."));
    m_rows->setRows(m_notes.size() + m_ops.size(), [this](int row) -> RowCells {
        if (row < std::ssize(m_notes))
            return {{"Model", "", labelText(m_notes[row])}};
        const OpDifference& difference = *m_ops[row - m_notes.size()];
        const Theme theme = Theme::from(palette());
        const Kind kind = kindOf(difference);
        std::vector<std::string> details = difference.details;
        if (kind == Renamed)
            details.push_back("was " + difference.otherName);
        if (!difference.function.empty() && !m_workspace.focus.view()->offsets.contains(difference.function))
            details.push_back(cat("in ", plainFunctionName(difference.function)));
        const std::array colours{theme.added, theme.error, theme.warning, theme.warning, theme.border};
        return {{labelText(difference.name), QString(changeKindNames[kind == Shapes ? Changed : kind]).toLower(),
                 labelText(join(details, ";  "))},
                swatchIcon(difference.isMinor ? theme.border : colours[kind])};
    });
}

void ChangesPanel::choose(int row)
{
    if (row >= std::ssize(m_notes))
        m_workspace.focus.goTo(m_ops[row - m_notes.size()]->function, m_ops[row - m_notes.size()]->after);
}
} // namespace graft
