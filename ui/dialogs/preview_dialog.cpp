#include "ui/dialogs/preview_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/dialogs/forecast.h"
#include "ui/dialogs/placing.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/banner.h"

#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QLabel>
#include <QPushButton>
#include <QShowEvent>
#include <QVBoxLayout>

namespace graft {
PreviewDialog::PreviewDialog(Workspace& workspace, QWidget* parent, const QString& title)
    : QDialog(parent)
    , m_workspace(workspace)
    , m_body(new QVBoxLayout)
    , m_line(plainLabel())
    , m_verdict(plainLabel())
    , m_job(workspace.jobs)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    setMinimumWidth(560);
    m_line->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_line->setForegroundRole(QPalette::PlaceholderText);
    m_verdict->setObjectName("verdict");
    m_verdict->setMinimumHeight(2 * fontMetrics().lineSpacing());
    m_verdict->setAlignment(Qt::AlignTop);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    m_ok = buttons->button(QDialogButtonBox::Ok);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(m_body, 1);
    layout->addSpacing(4);
    layout->addWidget(m_line);
    layout->addWidget(m_verdict);
    layout->addWidget(buttons);
    m_delay.setParent(this);
    m_delay.setObjectName("delay");
    m_delay.setSingleShot(true);
    connect(&m_delay, &QTimer::timeout, this, &PreviewDialog::preview);
    connect(buttons, &QDialogButtonBox::accepted, this, &PreviewDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&workspace.focus, &Focus::graphChanged, this, &PreviewDialog::previewSoon);
    m_delay.start(0);
}

void PreviewDialog::showEvent(QShowEvent* event)
{
    if (!event->spontaneous()) {
        m_isAsOpened = true;
        placeBesideSelection(*this, m_workspace.focus);
    }
    QDialog::showEvent(event);
}

std::string PreviewDialog::functionOfSteps() const
{
    return m_workspace.focus.function();
}

void PreviewDialog::previewSoon()
{
    m_works = m_isAccepting = m_isAsOpened = false;
    m_job.cancel();
    m_ok->setEnabled(true);
    m_delay.start(120);
}

void PreviewDialog::preview()
{
    m_delay.stop();
    std::vector<Step> tried;
    std::optional<WalkQuery> query;
    try {
        for (const Words& words : steps())
            tried.push_back({words});
        query = alsoAffected();
    } catch (const Error& error) {
        m_line->clear();
        showVerdict(windowText(error.diagnostic()), false);
        m_verdict->setPalette(palette());
        return;
    }
    m_line->setText(labelText(
        join(tried, ";  ", [this](const Step& step) { return readableText(m_workspace.focus.model(), step); })));
    const auto work = [model = m_workspace.focus.snapshot(), view = m_workspace.focus.view(),
                       function = m_workspace.focus.function(), home = functionOfSteps(), tried,
                       query](const Progress& progress) {
        Forecast forecast =
            forecastOf(*model, *view, function, runSteps(allSteps(), *model, tried, {home}, progress), progress);
        if (query)
            forecast.highlighted =
                unionOf(OpSet(forecast.highlighted), runWalk(view->model.graph(function), *query)).ids();
        return forecast;
    };
    const auto show = [this](Forecast forecast) {
        m_workspace.walk.spotlight(forecast.highlightTitle, std::move(forecast.highlighted));
        showVerdict(forecast.text, true);
        if (isVisible())
            Q_EMIT m_workspace.focus.covered(frameGeometry());
    };
    m_job.run({}, work, show,
              [this](const Diagnostic& failure) { showVerdict(windowTextWithoutStep(failure), false); });
}

void PreviewDialog::showVerdict(const QString& text, bool works)
{
    QPalette colours = palette();
    // Before anything is typed, nobody has made a mistake.
    if (!works && !m_isAsOpened)
        colours.setColor(QPalette::WindowText, Theme::from(colours).error);
    if (!works)
        m_workspace.walk.spotlight({}, {});
    m_verdict->setPalette(colours);
    m_verdict->setText(text);
    m_works = works;
    m_ok->setEnabled(works);
    layout()->activate();
    // Upwards, for it stands low in the window.
    if (const int growth = heightForWidth(width()) - height(); growth > 0 && isVisible())
        setGeometry(geometry().adjusted(0, -growth, 0, 0));
    const bool wasAccepting = std::exchange(m_isAccepting, false);
    if (wasAccepting && works)
        accept();
}

void PreviewDialog::accept()
{
    if (m_works) {
        m_workspace.document.apply(Gesture::ofAll(steps(), {.function = functionOfSteps()}));
        QDialog::accept();
        return;
    }
    m_isAccepting = m_delay.isActive() || m_job.isBusy();
    if (m_delay.isActive())
        preview();
}

void PreviewDialog::done(int result)
{
    m_delay.stop();
    m_job.cancel();
    m_workspace.focus.disconnect(this);
    m_workspace.walk.spotlight({}, {});
    QDialog::done(result);
}

std::string unusedName(const Graph& graph, const std::string& wanted)
{
    std::string name = wanted;
    for (int suffix = 1; graph.find(name) != noOp; ++suffix)
        name = cat(wanted, '_', suffix);
    return name;
}
} // namespace graft
