#include "ui/widgets/job_status.h"

#include "ui/widgets/look.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace graft {
JobStatus::JobStatus(JobBoard& jobs, QWidget* parent)
    : QWidget(parent)
    , m_jobs(jobs)
    , m_title(plainLabel())
    , m_bar(new QProgressBar)
    , m_cancel(new QPushButton("Cancel"))
{
    m_title->setWordWrap(false);
    m_bar->setAccessibleName("Progress");
    m_bar->setTextVisible(false);
    m_bar->setFixedSize(160, 12);
    m_cancel->setMaximumHeight(rowHeightFor(fontMetrics()));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addStretch(1);
    layout->addWidget(m_title);
    layout->addWidget(m_bar);
    layout->addWidget(m_cancel);
    hide();

    // Quick jobs end before the first tick, and never flash by.
    m_timer.setInterval(200);
    connect(&m_timer, &QTimer::timeout, this, &JobStatus::refresh);
    connect(&jobs, &JobBoard::started, this, [this] {
        if (!m_timer.isActive())
            m_timer.start();
    });
    connect(m_cancel, &QPushButton::clicked, this, [this] {
        if (Job* job = m_jobs.titledJob(); job && job->cancellable)
            job->abandon();
        refresh();
    });
    m_timer.start();
}

void JobStatus::refresh()
{
    constexpr int steps = 1000;
    const Job* job = m_jobs.titledJob();
    setVisible(job != nullptr);
    if (!job) {
        m_timer.stop();
        return;
    }
    m_title->setText(job->title() + "…");
    m_bar->setRange(0, job->share() < 0 ? 0 : steps);
    m_bar->setValue(qRound(job->share() * steps));
    m_cancel->setEnabled(job->cancellable);
}
} // namespace graft
