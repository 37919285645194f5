#include "ui/dialogs/trial_dialog.h"

#include "model/steps/step_table.h"
#include "ui/document/messages.h"
#include "ui/widgets/look.h"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace graft {
TrialDialog::TrialDialog(Workspace& workspace, QWidget* parent, const QString& title, const QString& page,
                         const QString& verb)
    : Dialog(parent, title, page, verb)
    , m_workspace(workspace)
    , m_fields(new QVBoxLayout)
    , m_verdict(plainLabel())
    , m_job(workspace.jobs)
{
    for (TrialDialog* other : parent->window()->findChildren<TrialDialog*>())
        if (other->isVisible())
            other->reject();
    m_verdict->setObjectName("verdict");
    m_verdict->setMinimumHeight(2 * fontMetrics().lineSpacing());
    m_verdict->setAlignment(Qt::AlignTop);
    body().addLayout(m_fields, 1);
    body().addSpacing(spacing::small);
    body().addWidget(m_verdict);

    m_delay.setParent(this);
    m_delay.setObjectName("delay");
    m_delay.setSingleShot(true);
    connect(&m_delay, &QTimer::timeout, this, &TrialDialog::tryNow);
    connect(&workspace.focus, &Focus::graphChanged, this, &TrialDialog::trySoon);
    connect(&workspace.document, &Document::aboutToOpen, this, &QDialog::reject);
    m_delay.start(0);
}

std::shared_ptr<const TriedSteps> TrialDialog::trySteps(const ModelPtr& model, const Gesture& gesture,
                                                        const Progress& progress)
{
    return std::make_shared<const TriedSteps>(
        TriedSteps{model, runSteps(allSteps(), *model, gesture.steps, gesture.options, progress)});
}

void TrialDialog::trySoon()
{
    m_state = State::Trying;
    m_isAccepting = false;
    m_isAsOpened = m_isAsOpened && !isVisible();
    m_job.cancel();
    mainButton()->setEnabled(true);
    m_delay.start(isVisible() ? 120 : 0);
}

void TrialDialog::tryNow()
try {
    m_delay.stop();
    tryFields();
} catch (const Error& error) {
    forgetTrial();
    showVerdict(windowText(error.diagnostic()));
    conclude(false);
}

void TrialDialog::refuse(const Diagnostic& failure)
{
    forgetTrial();
    showVerdict(windowTextWithoutStep(failure), !m_isAsOpened);
    conclude(false);
}

void TrialDialog::showVerdict(const QString& text, bool isError)
{
    colourAsError(*m_verdict, isError);
    m_verdict->setText(text);
    growToFit();
}

void TrialDialog::conclude(bool works)
{
    // The fields have changed again.
    if (m_delay.isActive())
        return;
    m_state = works ? State::Works : State::Fails;
    mainButton()->setEnabled(works);
    if (std::exchange(m_isAccepting, false) && works)
        acceptAnyway();
}

void TrialDialog::accept()
{
    m_isAccepting = m_state == State::Trying;
    if (m_state == State::Works)
        acceptAnyway();
    else if (m_delay.isActive())
        tryNow();
}

void TrialDialog::acceptAnyway()
{
    finish(m_gesture);
    done(Accepted);
}

void TrialDialog::finish(const Gesture& gesture)
{
    m_workspace.document.apply(gesture);
}

void TrialDialog::done(int result)
{
    m_delay.stop();
    m_job.cancel();
    m_workspace.focus.disconnect(this);
    forgetTrial();
    Dialog::done(result);
}
} // namespace graft
