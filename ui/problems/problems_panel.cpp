#include "ui/problems/problems_panel.h"

#include "model/base/text.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace graft {
ProblemsPanel::ProblemsPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_rows(new RowsView("Problems", {11, 0}))
    , m_summary(plainLabel())
    , m_target(new QComboBox)
    , m_fix(new QPushButton)
    , m_forgetRuntime(new QPushButton("Forget Op List"))
{
    m_fix->setObjectName("fix");
    m_target->setAccessibleName("Check for");
    m_target->setToolTip("Also mark, after each edit, what this program would refuse or get wrong");
    m_target->addItem("For TensorFlow");
    for (const Target& target : allTargets())
        m_target->addItem(toQt("For " + target.name));
    connect(m_target, &QComboBox::activated, this,
            [this](int index) { m_workspace.analysis.checkFor(index == 0 ? nullptr : &allTargets()[index - 1]); });
    m_rows->setTextElideMode(Qt::ElideRight);
    auto* layout = new QGridLayout(this);

    layout->addWidget(m_rows, 1, 0, 1, 4);
    layout->addWidget(m_summary, 0, 0);
    layout->addWidget(m_fix, 0, 1);
    layout->addWidget(m_forgetRuntime, 0, 2);
    layout->addWidget(m_target, 0, 3);
    layout->setColumnStretch(0, 1);
    connect(&workspace.analysis, &Analysis::problemsChanged, this, &ProblemsPanel::showProblems);
    connect(m_rows, &RowsView::chosen, this, &ProblemsPanel::choose);
    connect(m_fix, &QPushButton::clicked, this, [this] { fix(m_rows->currentRow()); });
    connect(m_forgetRuntime, &QPushButton::clicked, this, [this] { m_workspace.analysis.checkAgainst(nullptr, {}); });
    showProblems();
}

void ProblemsPanel::showProblems()
{
    const Analysis& analysis = m_workspace.analysis;
    const QString runtime = analysis.runtimeName();
    m_summary->setText(problemTally(analysis) + (runtime.isEmpty() ? "" : " against " + runtime) + '.');
    m_forgetRuntime->setVisible(!runtime.isEmpty());
    m_target->setCurrentIndex(analysis.target() ? analysis.target() - allTargets().data() + 1 : 0);
    m_fix->hide();
    m_rows->setRows(std::ssize(analysis.problems()), [this](int row) -> RowCells {
        const Problem& problem = m_workspace.analysis.problems()[row];
        const bool isError = problem.severity == Severity::Error;
        const Theme theme = Theme::from(palette());
        return {{isError ? "Error" : "Warning",
                 labelText(cat(problem.message, problem.function.empty() ? "" : cat(" (in ", problem.function, ')')))},
                swatchIcon(isError ? theme.error : theme.warning)};
    });
}

void ProblemsPanel::choose(int row)
{
    const Problem problem = m_workspace.analysis.problems()[row];
    m_summary->setText(asSentence(labelText(problem.message)));
    m_fix->setVisible(problem.fix.has_value());
    if (problem.fix)
        m_fix->setText(plainCaption("Fix: " + problem.fix->label));
    m_workspace.focus.goTo(problem.function, problem.op);
}

void ProblemsPanel::fix(int row)
{
    const Problem& problem = m_workspace.analysis.problems()[row];
    Gesture gesture = Gesture::ofAll(problem.fix->steps, {.function = problem.function});
    m_fix->hide();
    m_workspace.document.apply(std::move(gesture));
}

QString problemTally(const Analysis& analysis)
{
    if (!analysis.isChecked())
        return "Not checked yet";
    const int errors = analysis.errorCount();
    const int warnings = std::ssize(analysis.problems()) - errors;
    return errors + warnings == 0
               ? "No problems"
               : toQt(cat(errors > 0 ? counted(errors, "error") : "", errors > 0 && warnings > 0 ? ", " : "",
                          warnings > 0 ? counted(warnings, "warning") : ""));
}
} // namespace graft
