#pragma once
#include <sys/types.h>

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

namespace graft {
/// A program that answers each request with one line. It is started on first use, and again after a failure. Any one
/// thread may use it at a time, which a QProcess does not allow.
class ChildProcess {
public:
    explicit ChildProcess(std::string program) : m_program(std::move(program)) {}

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    ~ChildProcess() { kill(); }

    /// The line that answers the request. Empty, with the program killed, if it is missing, dies, or takes too long.
    [[nodiscard]] std::optional<std::string> ask(std::string_view request, std::chrono::milliseconds timeLimit,
                                                 const std::stop_token& stop);
    /// Whether it is running now.
    bool start();
    void kill();

private:
    std::string m_program;
    pid_t m_process = -1;
    int m_socket = -1;
};

} // namespace graft
