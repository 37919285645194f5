#include "layout/engine/lay_out.h"
#include "model/base/text.h"
#include "model/check/check.h"
#include "model/walk/search.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"
#include "ui/document/job_runner.h"

#include <deque>
#include <latch>

using namespace graft;
using namespace graft::test;

namespace {
/// Stands in for the event loop.
class Mailbox {
public:
    std::function<void(JobRunner::Action)> slot()
    {
        return [this](JobRunner::Action action) {
            const std::scoped_lock lock(m_mutex);
            m_actions.push_back(std::move(action));
            m_arrived.notify_one();
        };
    }

    JobRunner::Action take()
    {
        std::unique_lock lock(m_mutex);
        m_arrived.wait(lock, [this] { return !m_actions.empty(); });
        JobRunner::Action action = std::move(m_actions.front());
        m_actions.pop_front();
        return action;
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_arrived;
    std::deque<JobRunner::Action> m_actions;
};
} // namespace

class JobRunnerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void outdatedResultIsDroppedOnArrival()
    {
        Mailbox mailbox;
        JobRunner runner(mailbox.slot());
        std::vector<int> delivered;
        const auto giving = [&](int number) {
            return [&, number](const Progress&) { return [&, number] { delivered.push_back(number); }; };
        };
        runner.start(giving(1));
        const JobRunner::Action first = mailbox.take();
        runner.start(giving(2));
        first();
        QVERIFY(runner.isBusy());
        mailbox.take()();
        QVERIFY(!runner.isBusy());
        QCOMPARE(delivered, std::vector{2});
    }

    void destructionStopsTheRunningJob()
    {
        Mailbox mailbox;
        std::latch running(1);
        bool wasStopped = false;
        {
            JobRunner runner(mailbox.slot());
            runner.start([&](const Progress& progress) -> JobRunner::Action {
                running.count_down();
                while (!progress.stop.stop_requested())
                    std::this_thread::yield();
                wasStopped = true;
                throw Cancelled();
            });
            running.wait();
        }
        QVERIFY(wasStopped);
    }

    void jobsReadSnapshotsWhileTheModelIsEdited()
    {
        std::string statements = "n0 = Placeholder";
        for (int i = 1; i <= 40; ++i)
            statements += cat("; s", i, '/', std::string(i, 'a'), " = Neg(n", i - 1, "); s", i, "/b = Add(n", i - 1,
                              ", s", i, '/', std::string(i, 'a'), "); n", i, " = Neg(s", i, "/b)");
        Model model = modelFrom(statements);
        TextMetrics metrics;
        metrics.subtitle.advances.fill(9);
        Mailbox mailbox;
        Placer placer;
        std::array<std::size_t, 3> results{};
        const std::array<std::function<std::size_t(const Model&, const Progress&)>, 3> works{
            [&](const Model& seen, const Progress& progress) {
                return layOut(std::make_shared<Hierarchy>(seen.top, ViewOptions()), {true}, metrics, placer, progress)
                    .faceIndex.entries()
                    .size();
            },
            [](const Model& seen, const Progress& progress) { return checkModel(seen, progress).size(); },
            [](const Model& seen, const Progress& progress) {
                return SearchIndex(seen, progress).find("placeholder", false, "").size();
            }};
        std::array runners{JobRunner(mailbox.slot()), JobRunner(mailbox.slot()), JobRunner(mailbox.slot())};
        for (int cut = 1; cut <= 20; ++cut) {
            applyPatch(model, outcomesOf(model, cat("cut n", cut))[0].patch, Direction::Forward);
            for (std::size_t kind = 0; kind < runners.size(); ++kind)
                runners[kind].start([&, kind, snapshot = model](const Progress& progress) {
                    return [&results, kind, result = works[kind](snapshot, progress)] { results[kind] = result; };
                });
        }
        while (std::ranges::any_of(runners, &JobRunner::isBusy))
            mailbox.take()();
        QCOMPARE(results, (std::array<std::size_t, 3>{141, 0, 21}));
    }
};

GRAFT_SUITE(JobRunnerTest)
#include "job_runner_test.moc"
