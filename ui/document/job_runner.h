#pragma once
#include "model/base/progress.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace graft {
/// Runs one job at a time on a thread of its own. Each job has a number, and what an outdated one gives is dropped.
/// It uses only standard threads, so that ThreadSanitizer can follow it. All calls come from the owner's thread.
class JobRunner {
public:
    using Action = std::function<void()>;
    /// Runs on the runner's thread, and returns what to do on the owner's. It may throw only Cancelled.
    using Work = std::function<Action(const Progress&)>;

    /// `post` is called on the runner's thread, and must have its argument run on the owner's while the runner lives.
    explicit JobRunner(std::function<void(Action)> post) : m_post(std::move(post)) {}

    ~JobRunner() { cancel(); }

    /// Cancels the job before.
    void start(Work work);
    void cancel();

    /// True from the start until the result's arrival.
    [[nodiscard]] bool isBusy() const { return m_isBusy; }

    /// From 0 to 1, or unknownShare.
    [[nodiscard]] double share() const { return m_share; }

private:
    void serve(const std::stop_token& quit);

    std::function<void(Action)> m_post;
    std::uint64_t m_number = 0;
    bool m_isBusy = false;
    std::stop_source m_stop;
    std::atomic<double> m_share = unknownShare;
    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    Action m_waiting;
    std::jthread m_thread;
};
} // namespace graft
