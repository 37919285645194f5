#include "ui/run/run_panel.h"

#include "model/base/text.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/painting/lettering.h"
#include "ui/run/input_list.h"
#include "ui/run/output_list.h"
#include "ui/run/time_list.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/look.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

namespace graft {
namespace {
QWidget* sideBySide(std::initializer_list<QWidget*> widgets)
{
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::small);
    for (QWidget* widget : widgets)
        layout->addWidget(widget);
    return row;
}

/// Lets a label break a long name after each slash.
QString breakable(QString text)
{
    return text.replace('/', QString('/') + QChar(0x200b));
}
} // namespace

RunPanel::RunPanel(Workspace& workspace, const ActionSet& actions, const Overlay& overlay, QWidget* parent)
    : QScrollArea(parent)
    , m_workspace(workspace)
    , m_problem(plainLabel())
    , m_trust(new QPushButton("Trust and Run"))
    , m_choosePython(new QPushButton("Choose Python…"))
    , m_goToProblem(new QPushButton("Go to Op"))
    , m_verdict(plainLabel())
    , m_samples(samplesField())
    , m_python(new ElidedLabel)
{
    const auto button = [&](const char* id, const char* text) { return buttonFor(actions.action(id), text); };
    auto* bar = new QProgressBar;
    bar->setRange(0, 0);
    bar->setTextVisible(false);
    bar->setAccessibleName("Running");
    QToolButton* cancel = button("run.cancel", "Cancel");
    cancel->setSizePolicy({});
    m_progress = sideBySide({bar, cancel});
    m_problemBox = buildProblemBox();

    QAction* always = actions.action("run.always");
    auto* repeat = new QCheckBox("After each edit, and before saving");
    repeat->setToolTip(always->toolTip());
    connect(repeat, &QCheckBox::clicked, always, &QAction::trigger);
    connect(always, &QAction::toggled, repeat, &QCheckBox::setChecked);
    connect(m_samples, &QLineEdit::textChanged, this,
            [&workspace](const QString& text) { workspace.run.samples = text.trimmed().toStdString(); });
    QToolButton* choose = button("run.python", "Python…");
    choose->setSizePolicy({});

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    for (QWidget* widget : std::initializer_list<QWidget*>{
             sideBySide(
                 {button("run.run", "Run"), button("run.firstNaN", "First NaN"), button("run.verify", "Verify")}),
             m_progress, m_problemBox, new TimeList(workspace, overlay), headingLabel("Inputs"),
             new InputList(workspace), headingLabel("Outputs"), new OutputList(workspace), headingLabel("Verification"),
             m_verdict, repeat, m_samples, headingLabel("Colour by"),
             sideBySide({button("colour.magnitude", "Magnitude"), button("colour.nonFinite", "NaN"),
                         button("colour.difference", "Difference"), button("colour.time", "Time")})})
        layout->addWidget(widget);
    layout->addStretch();
    layout->addWidget(sideBySide({choose, m_python}));
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    connect(&workspace.run, &RunState::changed, this, &RunPanel::refresh);
    refresh();
}

QWidget* RunPanel::buildProblemBox()
{
    RunState& run = m_workspace.run;
    auto* box = new QFrame;
    box->setFrameShape(QFrame::StyledPanel);
    box->setBackgroundRole(QPalette::Base);
    box->setAutoFillBackground(true);
    m_problem->setObjectName("runProblem");
    auto* layout = new QVBoxLayout(box);
    layout->addWidget(m_problem);
    layout->addWidget(sideBySide({m_choosePython, m_goToProblem, m_trust}));
    m_trust->setToolTip("Let this model write and read files, reach the network and call Python");
    connect(m_trust, &QPushButton::clicked, this, [&run] {
        run.trust(run.problem()->untrusted);
        run.retry();
    });
    connect(m_choosePython, &QPushButton::clicked, this,
            [this, &run] { askPython(run, window(), [&run] { run.retry(); }); });
    connect(m_goToProblem, &QPushButton::clicked, this, [this, &run] {
        const OpInModel op = *run.problem()->op;
        m_workspace.focus.goTo(op.function, op.op);
    });
    return box;
}

void RunPanel::refresh()
{
    const RunState& run = m_workspace.run;
    m_progress->setVisible(run.isRunning() || run.isVerifying());
    m_python->setText({}, toQt(run.runners()->program()));
    if (m_samples->text().trimmed() != toQt(run.samples))
        m_samples->setText(toQt(run.samples));
    const std::optional<RunProblem>& problem = run.problem();
    m_problemBox->setVisible(problem.has_value());
    if (problem) {
        m_problem->setText(breakable(problem->message));
        m_trust->setVisible(problem->kind == RunProblem::Kind::NotTrusted);
        m_choosePython->setVisible(problem->kind == RunProblem::Kind::NeedsPython);
        m_goToProblem->setVisible(problem->op.has_value());
    }
    showVerdict();
}

void RunPanel::showVerdict()
{
    constexpr std::size_t mostListed = 8;
    const RunState& run = m_workspace.run;
    QStringList lines{run.verdictText() + '.'};
    if (const std::shared_ptr<const Verdict>& verdict = run.verdict()) {
        lines += "Against " + run.baselineName() + ':';
        const std::vector<OutputDifference>& outputs = verdict->comparison.outputs;
        for (const auto& [name, difference, agreement] : std::span(outputs).first(std::min(mostListed, outputs.size())))
            lines += "   " + labelText(cat(name, ": ", difference ? briefNumber(*difference, 2) : "not equal"));
        if (verdict->comparison.samples > 0)
            lines += labelText(samplesText(verdict->comparison));
        if (!verdict->comparison.isConclusive())
            lines += "Give real inputs above, or a folder of samples below.";
        for (const std::string& note : verdict->comparison.notes)
            lines += labelText(note);
    }
    m_verdict->setText(breakable(lines.join('\n')));
}
} // namespace graft
