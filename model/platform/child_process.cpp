#include "model/platform/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace graft {
bool ChildProcess::start()
{
    if (m_socket >= 0)
        return true;
    // A socket, because writing to the pipe of a dead program would raise SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::array<char*, 2> arguments{m_program.data(), nullptr};
    const bool started = posix_spawn(&m_process, m_program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (started)
        m_socket = ends[0];
    else
        close(ends[0]);
    return started;
}

void ChildProcess::kill()
{
    if (m_socket < 0)
        return;
    close(std::exchange(m_socket, -1));
    ::kill(m_process, SIGKILL);
    waitpid(m_process, nullptr, 0);
}

std::optional<std::string> ChildProcess::ask(std::string_view request, std::chrono::milliseconds timeLimit,
                                             const std::stop_token& stop)
{
    constexpr int stopCheckMilliseconds = 20;
    constexpr std::size_t longestAnswer = 1 << 20;
    if (!start())
        return std::nullopt;
    const auto deadline = std::chrono::steady_clock::now() + timeLimit;
    std::string answer;
    std::array<char, 4096> buffer{};
    while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline && answer.size() < longestAnswer) {
        pollfd watched{m_socket, static_cast<short>(request.empty() ? POLLIN : POLLOUT), 0};
        if (poll(&watched, 1, stopCheckMilliseconds) <= 0)
            continue;
        const ssize_t count = request.empty()
                                  ? recv(m_socket, buffer.data(), buffer.size(), MSG_DONTWAIT)
                                  : send(m_socket, request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count <= 0)
            break;
        if (!request.empty())
            request.remove_prefix(count);
        else if (answer.append(buffer.data(), count).ends_with('\n'))
            return answer;
    }
    kill();
    return std::nullopt;
}

} // namespace graft
