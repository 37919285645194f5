#include "model/platform/new_file.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace graft {
NewFile::NewFile(const std::string& path, std::string shownAs, unsigned mode)
    : m_shownAs(std::move(shownAs))
    , m_file(path, O_WRONLY | O_CREAT | O_EXCL, mode)
{
    if (!m_file.isOpen())
        fail();
}

void NewFile::fail() const
{
    const std::string cause = lastSystemMessage();
    throw WriteError(m_shownAs, cause);
}

void NewFile::write(std::string_view bytes)
{
    m_unsent += std::ssize(bytes);
    while (!bytes.empty()) {
        const ssize_t written = ::write(m_file.number(), bytes.data(), bytes.size());
        if (written <= 0 && errno != EINTR)
            fail();
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
#ifdef SYNC_FILE_RANGE_WRITE
    // The disk works on this much while the rest is produced.
    if (m_unsent >= 32 << 20) {
        ::sync_file_range(m_file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
        m_unsent = 0;
    }
#endif
}

void NewFile::finish()
{
    if (::fsync(m_file.number()) != 0 && errno != EINVAL)
        fail();
}

void flushToDisk(const std::string& path)
{
    const FileDescriptor file(path, O_RDONLY);
    // Some file systems cannot flush a folder.
    if ((!file.isOpen() || ::fsync(file.number()) != 0) && errno != EINVAL)
        throw WriteError(path, lastSystemMessage());
}

std::string temporaryPath(const std::string& folder, const std::string& name)
{
    std::random_device random;
    return std::filesystem::path(folder) / cat('.', name.substr(0, 100), ".saving-", random(), random());
}

bool isTemporaryName(std::string_view name)
{
    return name.starts_with('.') && name.find(".saving-") != std::string_view::npos;
}
} // namespace graft
