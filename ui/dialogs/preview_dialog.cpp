#include "ui/dialogs/preview_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "ui/dialogs/forecast.h"
#include "ui/dialogs/placing.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"

#include <QFontDatabase>
#include <QLabel>
#include <QPushButton>
#include <QShowEvent>
#include <QVBoxLayout>

namespace graft {
PreviewDialog::PreviewDialog(Workspace& workspace, QWidget* parent, const QString& title, const QString& page)
    : TrialDialog(workspace, parent, title, page, "Apply")
    , m_line(hintLabel())
{
    m_line->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_line->setToolTip("The same as steps, for a recipe or the command line");
    body().addWidget(m_line);
}

void PreviewDialog::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        placeBesideSelection(*this, workspace().focus);
    TrialDialog::showEvent(event);
}

std::string PreviewDialog::functionOfSteps() const
{
    return workspace().focus.function();
}

void PreviewDialog::tryFields()
{
    Focus& focus = workspace().focus;
    m_line->clear();
    const Gesture gesture = Gesture::ofAll(steps(), {.function = functionOfSteps()});
    const auto describe = [view = focus.view(), function = focus.function(), query = alsoAffected()](
                              const Model& model, std::span<const StepOutcome> outcomes, const Progress& progress) {
        Forecast forecast = forecastOf(model, *view, function, outcomes, progress);
        if (query)
            forecast.highlighted =
                unionOf(OpSet(forecast.highlighted), runWalk(view->model.graph(function), *query)).ids();
        return forecast;
    };
    m_line->setText(labelText(
        join(gesture.steps, ";  ", [&](const Step& step) { return readableStep(focus.model(), step).text(); })));
    tryGesture(gesture, describe, [this, &focus](Forecast forecast) {
        workspace().walk.spotlight(forecast.highlightTitle, std::move(forecast.highlighted));
        showVerdict(forecast.text);
        if (isVisible())
            Q_EMIT focus.covered(frameGeometry());
        conclude(true);
    });
}

void PreviewDialog::forgetTrial()
{
    workspace().walk.spotlight({}, {});
}

std::string unusedName(const Graph& graph, const std::string& wanted)
{
    std::string name = wanted;
    for (int suffix = 1; graph.find(name) != noOp; ++suffix)
        name = cat(wanted, '_', suffix);
    return name;
}
} // namespace graft
