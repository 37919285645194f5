#pragma once
#include "model/base/words.h"

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <stop_token>

namespace graft {
struct ChildOptions {
    Words arguments;
    /// The file that takes its standard error. If empty, it shares this program's.
    std::string errorLog;
    std::size_t longestAnswer = 1 << 20;
};

/// Why a child gave no answer.
struct ChildFailure {
    enum class Kind { NotStarted, Exited, Crashed, Killed, OutOfTime, Stopped, AnswerTooLong };

    Kind kind = Kind::NotStarted;
    /// The system's error number, the exit status or the signal, for the first three kinds.
    int number = 0;
};

/// A program that answers each request with one line. It is started on first use, and again after a failure. Any one
/// thread may use it at a time, which a QProcess does not allow. Killing it also kills what it has started.
class ChildProcess {
public:
    /// A name without a slash is looked for on the path.
    explicit ChildProcess(std::string program, ChildOptions options = {})
        : m_program(std::move(program))
        , m_options(std::move(options))
    {
    }

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    ~ChildProcess() { kill(); }

    /// What it writes up to the end of a line. Empty, with the program killed, if it is missing, dies, or takes too
    /// long.
    [[nodiscard]] std::optional<std::string> ask(std::string_view request, std::chrono::milliseconds timeLimit,
                                                 const std::stop_token& stop);
    /// Whether it is running now.
    bool start();
    void kill();

    /// Whether it was started, and has not ended by itself since.
    [[nodiscard]] bool isRunning() const;

    /// Of the last request that got no answer.
    [[nodiscard]] ChildFailure failure() const { return m_failure; }

private:
    /// Kills it, and returns its status as `waitpid` gives it.
    int reap();
    /// After it has closed its end of the socket.
    void noteEnd();

    std::string m_program;
    ChildOptions m_options;
    pid_t m_process = -1;
    int m_socket = -1;
    ChildFailure m_failure;
};
} // namespace graft
