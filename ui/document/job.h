#pragma once
#include "model/base/diagnostic.h"
#include "ui/document/job_runner.h"

#include <QDeadlineTimer>
#include <QTimer>

namespace graft {
class Job;

/// The jobs of one window.
class JobBoard : public QObject {
    Q_OBJECT

public:
    [[nodiscard]] bool isIdle() const;
    /// A running job that has a title, or null.
    [[nodiscard]] Job* titledJob() const;

Q_SIGNALS:
    void started();
    /// A job threw, and had no handler of its own.
    void failed(const graft::Diagnostic& failure);

private:
    friend class Job;
    std::vector<Job*> m_jobs;
};

/// One kind of background work, of which only the latest run counts.
class Job : public QObject {
    Q_OBJECT

public:
    using Failure = std::function<void(const Diagnostic&)>;

    /// A patient job starts after, and gives way to, those that the user is waiting for.
    enum class Urgency : std::uint8_t { Awaited, Patient };

    explicit Job(JobBoard& board, Urgency urgency = Urgency::Awaited);
    ~Job() override;

    /// Calls `work(progress)` on another thread, where it may touch only snapshots, and then `done(result)` on this
    /// one. A run with a title is shown in the status bar when it takes long.
    template <typename Work, typename Done>
    void run(const QString& title, Work work, Done done, Failure failure = {})
    {
        start(
            title,
            [work = std::move(work), done = std::move(done)](const Progress& progress) -> JobRunner::Action {
                auto result = std::make_shared<decltype(work(progress))>(work(progress));
                return [done, result] { done(std::move(*result)); };
            },
            std::move(failure));
    }

    void cancel();

    /// Cancels at the user's wish.
    void abandon();

    [[nodiscard]] bool isBusy() const { return m_held || m_runner.isBusy(); }

    [[nodiscard]] double share() const { return m_runner.share(); }

    [[nodiscard]] const QString& title() const { return m_title; }

    /// Whether the user may abandon it.
    bool cancellable = true;

Q_SIGNALS:
    void abandoned();

private:
    void start(const QString& title, JobRunner::Work work, Failure failure);

    void startWhenClear();

    JobBoard& m_board;
    Urgency m_urgency;
    QString m_title;
    JobRunner::Work m_held;
    QDeadlineTimer m_patience;
    QTimer m_retry;
    JobRunner m_runner;
};
} // namespace graft
