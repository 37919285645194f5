#pragma once
#include <string>

namespace graft {
/// An open file, which is closed with this object.
class FileDescriptor {
public:
    /// `flags` and `mode` are those of `open`. On failure it is not open, and lastSystemMessage() says why.
    FileDescriptor(const std::string& path, int flags, unsigned mode = 0666);
    ~FileDescriptor();
    FileDescriptor(const FileDescriptor&) = delete;
    FileDescriptor& operator=(const FileDescriptor&) = delete;

    [[nodiscard]] bool isOpen() const { return m_number >= 0; }

    [[nodiscard]] int number() const { return m_number; }

    /// Whether keeping it open leaves half of the process's descriptors for other uses.
    [[nodiscard]] bool canBeSpared() const;

private:
    int m_number;
};

/// Why this thread's last call to the system failed.
[[nodiscard]] std::string lastSystemMessage();
} // namespace graft
