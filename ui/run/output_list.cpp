#include "ui/run/output_list.h"

#include "model/base/text.h"
#include "model/values/tensor_text.h"
#include "ui/painting/lettering.h"
#include "ui/values/result_dialog.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/look.h"

#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace graft {
namespace {
void addScores(const std::vector<Score>& scores, const Figures& figures, QGridLayout& grid)
{
    constexpr int steps = 1000;
    const double floor = std::min(0.0, figures.min);
    for (const Score& score : scores) {
        auto* bar = new QProgressBar;
        bar->setRange(0, steps);
        bar->setValue(figures.max > floor ? qRound(steps * (score.value - floor) / (figures.max - floor)) : 0);
        bar->setTextVisible(false);
        bar->setAccessibleName(QString("Score of class %1").arg(score.index));
        bar->setFixedHeight(9);
        const int row = grid.rowCount();
        grid.addWidget(new QLabel(QString("[%1]").arg(score.index)), row, 0);
        grid.addWidget(bar, row, 1);
        grid.addWidget(new QLabel(toQt(briefNumber(score.value, 4))), row, 2, Qt::AlignRight);
    }
}
} // namespace

OutputList::OutputList(Workspace& workspace, QWidget* parent) : QWidget(parent), m_workspace(workspace)
{
    (new QVBoxLayout(this))->setContentsMargins({});
    connect(&workspace.run, &RunState::changed, this, &OutputList::refresh);
    refresh();
}

void OutputList::refresh()
{
    constexpr std::size_t mostShown = 30;
    const std::shared_ptr<const RunNumbers> numbers = m_workspace.run.numbers();
    if (m_shown && *m_shown == numbers)
        return;
    m_shown = numbers;
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    if (!numbers) {
        layout()->addWidget(hintLabel("The model has not been run as it is now."));
        return;
    }
    const std::vector<RunOutput>& outputs = numbers->result.outputs;
    for (const RunOutput& output : std::span(outputs).first(std::min(mostShown, outputs.size())))
        layout()->addWidget(rowFor(output));
    if (outputs.size() > mostShown)
        layout()->addWidget(plainLabel(toQt(cat("And ", counted(outputs.size() - mostShown, "more output"), '.'))));
    for (const std::string& note : numbers->result.notes)
        layout()->addWidget(plainLabel(labelText(note)));
}

QWidget* OutputList::rowFor(const RunOutput& output)
{
    constexpr int mostSpeltOut = 6;
    const Figures& figures = output.figures;
    auto* row = new QWidget;
    auto* grid = new QGridLayout(row);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(1, 1);
    grid->addWidget(
        new ElidedLabel(labelText(output.name), toQt(cat(dtypeName(figures.dtype), ' ', shapeText(figures.dims)))), 0,
        0, 1, 3);

    const std::optional<std::string> literal = output.value ? tensorLiteral(*output.value, mostSpeltOut) : std::nullopt;
    const std::string mean = figures.min < figures.max ? ", mean " + briefNumber(figures.mean) : "";
    QLabel* summary =
        plainLabel(labelText(literal ? toQt(*literal).replace(",", ", ").toStdString() : rangeText(figures) + mean));
    summary->setMinimumWidth(1);
    colourAsError(*summary, !figures.isFinite());
    auto* open = new QToolButton;
    open->setText("Show");
    open->setAccessibleName("Show " + labelText(output.name));
    open->setToolTip("Show the whole value");
    connect(open, &QToolButton::clicked, this, [this, place = output.place, name = output.name, held = output.held] {
        showResult(m_workspace, place, name, held, window());
    });
    grid->addWidget(summary, 1, 0, 1, 2);
    grid->addWidget(open, 1, 2, Qt::AlignRight | Qt::AlignTop);
    if (output.value)
        addScores(topScores(*output.value), figures, *grid);
    return row;
}
} // namespace graft
