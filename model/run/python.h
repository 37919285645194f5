#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"
#include "model/platform/child_process.h"

#include <QJsonObject>
#include <QTemporaryDir>

#include <mutex>

namespace graft {
struct PythonOptions {
    /// If empty, `GRAFT_PYTHON`, or else `python3` on the path.
    std::string program;
    /// For custom ops: modules to import, and libraries for `tf.load_op_library`.
    Words modules = {};
    Words libraries = {};

    bool operator==(const PythonOptions&) const = default;
};

/// One shell command that installs a TensorFlow.
constexpr const char* tensorFlowInstallCommand = "python3 -m pip install tensorflow";

/// The user's Python with TensorFlow, in a child process that is started by the first request and then stays warm.
/// It is used through a PythonTask.
class Python {
public:
    explicit Python(PythonOptions options = {});
    ~Python();
    Python(const Python&) = delete;
    Python& operator=(const Python&) = delete;

    [[nodiscard]] const PythonOptions& options() const { return m_options; }

    /// The program that is run.
    [[nodiscard]] const std::string& program() const { return m_program; }

private:
    friend class PythonTask;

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
    std::unique_ptr<ChildProcess> m_child;
    int m_runCount = 0;
};

struct TaskLimits {
    /// For the whole task, the start of TensorFlow included.
    double seconds = 300;
    /// The files that may write files, read others than their own, reach the network and call Python: all, or these.
    bool trustsAll = false;
    Sources trusted = {};
};

/// One job's use of a Python, which it has to itself: a task waits for the one before it. Its files go with it.
class PythonTask {
public:
    PythonTask(Python& python, TaskLimits limits, Progress progress = {});

    /// Calls a method of the runner. Throws Cancelled, NoTensorFlow or a RunFailure.
    QJsonObject ask(const char* method, QJsonObject arguments);
    /// For an answer that does not have the form that was asked for. Ends the child.
    [[noreturn]] void rejectAnswer();

    /// An unused path in the task's private folder.
    [[nodiscard]] std::string newPath(std::string_view suffix = {});
    /// Where TensorFlow finds a checkpoint of exactly these values: the one that was opened, or else a private copy.
    [[nodiscard]] std::string checkpointOf(const std::shared_ptr<const StoredValues>& values);

    /// Tells this run from every other of the same Python.
    [[nodiscard]] int newRunNumber() { return ++m_python.m_runCount; }

    [[nodiscard]] const TaskLimits& limits() const { return m_limits; }

    [[nodiscard]] const Progress& progress() const { return m_progress; }

private:
    void startChild();
    /// The last line that the child writes. Empty if that is no JSON object.
    std::optional<QJsonObject> exchange(std::string_view request);
    [[noreturn]] void throwChildFailure();
    [[nodiscard]] std::unique_ptr<QTemporaryDir> newFolder() const;

    Python& m_python;
    TaskLimits m_limits;
    Progress m_progress;
    std::unique_lock<std::timed_mutex> m_lock;
    std::chrono::steady_clock::time_point m_deadline;
    std::unique_ptr<QTemporaryDir> m_folder;
    int m_pathCount = 0;
};
} // namespace graft
