#include "ui/document/job_runner.h"

#include <utility>

namespace graft {
void JobRunner::start(Work work)
{
    cancel();
    m_isBusy = true;
    m_share = unknownShare;
    m_stop = {};
    Action job = [this, work = std::move(work), number = m_number, stop = m_stop.get_token()] {
        const Progress progress{stop, [this](double share) { m_share = share; }};
        progress.throwIfCancelled();
        m_post([this, number, finish = work(progress)] {
            if (number != m_number)
                return;
            m_isBusy = false;
            finish();
        });
    };
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting = std::move(job);
    }
    if (!m_thread.joinable())
        m_thread = std::jthread([this](const std::stop_token& quit) { serve(quit); });
    m_wake.notify_one();
}

void JobRunner::cancel()
{
    ++m_number;
    m_isBusy = false;
    m_stop.request_stop();
}

void JobRunner::serve(const std::stop_token& quit)
{
    while (true) {
        std::unique_lock lock(m_mutex);
        if (!m_wake.wait(lock, quit, [this] { return m_waiting != nullptr; }))
            return;
        const Action job = std::exchange(m_waiting, nullptr);
        lock.unlock();
        try {
            job();
        } catch (const Cancelled&) {
            continue;
        }
    }
}
} // namespace graft
