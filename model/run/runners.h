#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"
#include "model/platform/child_process.h"
#include "model/run/runtime.h"

#include <QJsonObject>
#include <QTemporaryDir>

#include <map>
#include <mutex>

namespace graft {
struct PythonOptions {
    /// One, or several between colons. Each runtime takes the first that has it. If empty, `GRAFT_PYTHON`, or else
    /// `python3` on the path.
    std::string program;
    /// For custom ops: modules to import, and libraries for `tf.load_op_library`.
    Words modules = {};
    Words libraries = {};

    bool operator==(const PythonOptions&) const = default;
};

/// The user's runtimes, each in a child process that is started by its first request and then stays warm.
/// They are used through a RunTask.
class Runners {
public:
    explicit Runners(PythonOptions options = {});
    ~Runners();
    Runners(const Runners&) = delete;
    Runners& operator=(const Runners&) = delete;

    [[nodiscard]] const PythonOptions& options() const { return m_options; }

    /// The Pythons that are tried, between colons.
    [[nodiscard]] const std::string& program() const { return m_program; }

private:
    friend class RunTask;

    /// A checkpoint that was written for the child, and serves as long as the values stay the same.
    struct WrittenValues {
        std::weak_ptr<const StoredValues> values;
        std::unique_ptr<QTemporaryDir> folder;
    };

    PythonOptions m_options;
    std::string m_program;
    std::timed_mutex m_mutex;
    std::unique_ptr<QTemporaryDir> m_folder;
    std::vector<WrittenValues> m_written;
    std::map<const Runtime*, std::unique_ptr<ChildProcess>> m_children;
    int m_runCount = 0;
};

struct TaskLimits {
    /// For the whole task, the start of TensorFlow included.
    double seconds = 300;
    /// The files that may write files, read others than their own, reach the network and call Python: all, or these.
    bool trustsAll = false;
    Sources trusted = {};
};

/// One job's use of the runtimes, which it has to itself: a task waits for the one before it. Its files go with it.
class RunTask {
public:
    RunTask(Runners& runners, TaskLimits limits, Progress progress = {});

    /// Calls a method of the runtime's runner. Throws Cancelled, MissingRuntime or a RunFailure.
    QJsonObject ask(const char* method, QJsonObject arguments, const Runtime& runtime = tensorFlowRuntime());
    /// For an answer that does not have the form that was asked for. Ends the child that gave it.
    [[noreturn]] void rejectAnswer();

    /// An unused path in the task's private folder.
    [[nodiscard]] std::string newPath(std::string_view suffix = {});
    /// Where TensorFlow finds a checkpoint of exactly these values: the one that was opened, or else a private copy.
    [[nodiscard]] std::string checkpointOf(const std::shared_ptr<const StoredValues>& values);

    /// Tells this run from every other of the same runners.
    [[nodiscard]] int newRunNumber() { return ++m_runners.m_runCount; }

    [[nodiscard]] const TaskLimits& limits() const { return m_limits; }

    [[nodiscard]] const Progress& progress() const { return m_progress; }

private:
    void startChild();
    /// Why that program cannot be the runtime's child, or nothing if it now is.
    std::optional<std::string> tryToStart(const std::string& program);
    [[nodiscard]] std::unique_ptr<ChildProcess>& child() const;
    [[nodiscard]] QString childLog() const;
    /// The last line that the child writes. Empty if that is no JSON object.
    std::optional<QJsonObject> exchange(std::string_view request);
    [[noreturn]] void throwChildFailure();
    [[nodiscard]] std::unique_ptr<QTemporaryDir> newFolder() const;

    Runners& m_runners;
    /// The one that was asked last.
    const Runtime* m_runtime = &tensorFlowRuntime();
    TaskLimits m_limits;
    Progress m_progress;
    std::unique_lock<std::timed_mutex> m_lock;
    std::chrono::steady_clock::time_point m_deadline;
    std::unique_ptr<QTemporaryDir> m_folder;
    int m_pathCount = 0;
};
} // namespace graft
