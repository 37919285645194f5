#include "model/platform/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

namespace graft {
bool ChildProcess::start()
{
    if (m_socket >= 0)
        return true;
    // A socket, because writing to the pipe of a dead program would raise SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        m_failure = {ChildFailure::Kind::NotStarted, errno};
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!m_options.errorLog.empty())
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, m_options.errorLog.c_str(),
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::vector<char*> arguments{m_program.data()};
    for (std::string& argument : m_options.arguments)
        arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    const int error = posix_spawnp(&m_process, m_program.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) {
        m_socket = ends[0];
    } else {
        close(ends[0]);
        m_failure = {ChildFailure::Kind::NotStarted, error};
    }
    return error == 0;
}

bool ChildProcess::isRunning() const
{
    siginfo_t ended{};
    return m_socket >= 0 && waitid(P_PID, m_process, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

int ChildProcess::reap()
{
    // The signal comes first, or the child would take the closed socket for the end of this program.
    ::kill(-m_process, SIGKILL);
    int status = 0;
    waitpid(m_process, &status, 0);
    close(std::exchange(m_socket, -1));
    return status;
}

void ChildProcess::kill()
{
    if (m_socket >= 0)
        reap();
}

void ChildProcess::noteEnd()
{
    // A program closes its files a moment before its own status is known.
    for (int tries = 0; tries < 100 && isRunning(); ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const int status = reap();
    m_failure = WIFEXITED(status)             ? ChildFailure{ChildFailure::Kind::Exited, WEXITSTATUS(status)}
                : WTERMSIG(status) == SIGKILL ? ChildFailure{ChildFailure::Kind::Killed}
                                              : ChildFailure{ChildFailure::Kind::Crashed, WTERMSIG(status)};
}

std::optional<std::string> ChildProcess::ask(std::string_view request, std::chrono::milliseconds timeLimit,
                                             const std::stop_token& stop)
{
    constexpr int stopCheckMilliseconds = 20;
    if (!start())
        return std::nullopt;
    const auto deadline = std::chrono::steady_clock::now() + timeLimit;
    std::string answer;
    std::array<char, 4096> buffer{};
    while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline &&
           answer.size() < m_options.longestAnswer) {
        pollfd watched{m_socket, static_cast<short>(request.empty() ? POLLIN : POLLOUT), 0};
        const bool isReady = poll(&watched, 1, stopCheckMilliseconds) > 0;
        if (!isReady && isRunning())
            continue;
        const ssize_t count = request.empty()
                                  ? recv(m_socket, buffer.data(), buffer.size(), MSG_DONTWAIT)
                                  : send(m_socket, request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count <= 0) {
            noteEnd();
            return std::nullopt;
        }
        if (!request.empty())
            request.remove_prefix(count);
        else if (answer.append(buffer.data(), count).ends_with('\n'))
            return answer;
    }
    m_failure = {stop.stop_requested()                      ? ChildFailure::Kind::Stopped
                 : answer.size() >= m_options.longestAnswer ? ChildFailure::Kind::AnswerTooLong
                                                            : ChildFailure::Kind::OutOfTime};
    kill();
    return std::nullopt;
}
} // namespace graft
