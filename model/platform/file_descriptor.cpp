#include "model/platform/file_descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <system_error>

namespace graft {
FileDescriptor::FileDescriptor(const std::string& path, int flags, unsigned mode)
    : m_number(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode))
{
}

FileDescriptor::~FileDescriptor()
{
    if (isOpen())
        ::close(m_number);
}

bool FileDescriptor::canBeSpared() const
{
    // The system gives out the lowest free number, so the number tells how many are in use.
    rlimit limit{};
    return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(m_number) < limit.rlim_cur / 2;
}

std::string lastSystemMessage()
{
    return std::generic_category().message(errno);
}
} // namespace graft
