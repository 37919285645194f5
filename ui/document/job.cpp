#include "ui/document/job.h"

#include "model/base/error.h"
#include "model/platform/this_process.h"

namespace graft {
bool JobBoard::isIdle() const
{
    return std::ranges::none_of(m_jobs, &Job::isBusy);
}

Job* JobBoard::titledJob() const
{
    const auto job =
        std::ranges::find_if(m_jobs, [](const Job* job) { return job->isBusy() && !job->title().isEmpty(); });
    return job == m_jobs.end() ? nullptr : *job;
}

Job::Job(JobBoard& board, Urgency urgency)
    : m_board(board)
    , m_urgency(urgency)
    , m_runner([this](JobRunner::Action action) {
        QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
    })
{
    board.m_jobs.push_back(this);
    m_retry.setInterval(8);
    connect(&m_retry, &QTimer::timeout, this, &Job::startWhenClear);
}

Job::~Job()
{
    std::erase(m_board.m_jobs, this);
}

void Job::cancel()
{
    m_held = nullptr;
    m_retry.stop();
    m_runner.cancel();
}

void Job::startWhenClear()
{
    const auto isAwaited = [](const Job* job) { return job->m_urgency == Urgency::Awaited && job->isBusy(); };
    if (m_urgency == Urgency::Patient && !m_patience.hasExpired() && std::ranges::any_of(m_board.m_jobs, isAwaited))
        return;
    m_retry.stop();
    m_runner.start(std::exchange(m_held, nullptr));
}

void Job::abandon()
{
    cancel();
    Q_EMIT abandoned();
}

void Job::start(const QString& title, JobRunner::Work work, Failure failure)
{
    cancel();
    m_title = title;
    if (!failure)
        failure = [this](const Diagnostic& diagnostic) { Q_EMIT m_board.failed(diagnostic); };
    m_held = [urgency = m_urgency, work = std::move(work),
              failure = std::move(failure)](const Progress& progress) -> JobRunner::Action {
        if (urgency == Urgency::Patient)
            lowerThreadPriority();
        try {
            return work(progress);
        } catch (const Cancelled&) {
            throw;
        } catch (const std::bad_alloc&) {
            return [failure] { failure({"there is not enough memory"}); };
        } catch (const Error& error) {
            return [failure, diagnostic = error.diagnostic()] { failure(diagnostic); };
        } catch (const std::exception& fault) {
            return [failure, diagnostic = Diagnostic{fault.what()}] { failure(diagnostic); };
        }
    };
    m_patience.setRemainingTime(std::chrono::seconds(2));
    if (m_urgency == Urgency::Patient)
        m_retry.start();
    else
        startWhenClear();
    Q_EMIT m_board.started();
}
} // namespace graft
