#include "model/platform/held_file.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/file_descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cassert>
#include <chrono>

namespace graft {
namespace {
/// Not blocking, in case the path is a pipe's.
constexpr int heldFileFlags = O_RDONLY | O_NONBLOCK;

FileError contentLost(const std::string& path)
{
    return FileError(cat(path, " was overwritten or removed after it was opened, so what it held then is gone (put "
                               "the old file back, or open the model again)"));
}

bool isWithinATick(std::int64_t nanoseconds)
{
    using namespace std::chrono_literals;
    return std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() / 1ms * 1ms -
                            nanoseconds / 1'000'000 * 1ms) < 20ms;
}
} // namespace

HeldFilePtr HeldFile::open(const std::string& path, std::int64_t mostInMemory)
{
    if (statusOf(path).kind == FileStatus::Kind::Special)
        throw FileError(cat("cannot read ", path, ": it is a pipe or a device"));
    const auto descriptor = std::make_shared<const FileDescriptor>(path, heldFileFlags);
    if (!descriptor->isOpen())
        throw FileError(cat("cannot read ", path, ": ", lastSystemMessage()));
    const FileStatus status = statusOf(descriptor->number());
    if (!status.isFile())
        throw FileError(cat("cannot read ", path, ": it is not a file"));
    const auto file = std::make_shared<HeldFile>(std::string(), path);
    const auto source = std::make_shared<Source>(Source{path, status, isWithinATick(status.modified), descriptor});
    file->m_size = status.size;
    file->m_mode = status.mode;
    file->m_source = source;
    if (status.size <= mostInMemory) {
        file->m_bytes = file->bytes();
        file->m_source = nullptr;
    } else if (!descriptor->canBeSpared()) {
        source->descriptor = nullptr;
    }
    return file;
}

HeldFile::HeldFile(std::string bytes, std::string name)
    : m_bytes(std::move(bytes))
    , m_name(std::move(name))
    , m_size(std::ssize(m_bytes))
{
}

FileStatus HeldFile::Source::statusNow() const
{
    return descriptor ? statusOf(descriptor->number()) : statusOf(path);
}

bool HeldFile::Source::matches(const FileStatus& now) const
{
    return now.isSameFile(status) && now.size == status.size && now.modified == status.modified;
}

std::shared_ptr<const HeldFile::Source> HeldFile::source() const
{
    const std::scoped_lock lock(m_mutex);
    return m_source;
}

std::string HeldFile::path() const
{
    const auto from = source();
    return from ? from->path : m_name;
}

std::string HeldFile::bytes() const
{
    std::string content(m_size, '\0');
    read(0, content);
    requireUnchanged();
    return content;
}

void HeldFile::read(std::int64_t offset, std::span<char> into) const
{
    assert(offset >= 0 && std::ssize(into) <= m_size - offset);
    const auto from = source();
    if (!from) {
        m_bytes.copy(into.data(), into.size(), offset);
        return;
    }
    const auto file =
        from->descriptor ? from->descriptor : std::make_shared<const FileDescriptor>(from->path, heldFileFlags);
    while (!into.empty()) {
        const ssize_t size = file->isOpen() ? ::pread(file->number(), into.data(), into.size(), offset) : 0;
        if (size == 0)
            throw contentLost(from->path);
        if (size < 0 && errno != EINTR)
            throw FileError(cat("cannot read ", from->path, ": ", lastSystemMessage()));
        offset += std::max<ssize_t>(size, 0);
        into = into.subspan(std::max<ssize_t>(size, 0));
    }
}

void HeldFile::readPieces(std::int64_t offset, std::int64_t size,
                          const std::function<void(std::string_view)>& take) const
{
    // A piece that fits the cache is read, summed and written in one trip to memory.
    std::string piece;
    for (std::int64_t done = 0; done < size; done += std::ssize(piece)) {
        piece.resize(std::min<std::int64_t>(1 << 18, size - done));
        read(offset + done, piece);
        take(piece);
    }
}

bool HeldFile::isUnchanged() const
{
    const auto from = source();
    return !from || from->matches(from->statusNow());
}

void HeldFile::requireUnchanged() const
{
    if (!isUnchanged())
        throw contentLost(path());
}

bool HeldFile::isUntouched() const
{
    const auto from = source();
    if (!from)
        return true;
    const FileStatus now = from->statusNow();
    return !from->wasFresh && from->matches(now) && now.touched == from->status.touched;
}

bool HeldFile::isAt(const std::string& path) const
{
    const FileStatus there = statusOf(path);
    if (const auto from = source())
        return from->matches(there);
    try {
        return there.isFile() && there.size == m_size && open(path, m_size)->m_bytes == m_bytes;
    } catch (const FileError&) {
        return false;
    }
}

void HeldFile::moveTo(const HeldFile& copy) const
{
    const auto to = copy.source();
    const std::scoped_lock lock(m_mutex);
    if (m_source && to && copy.m_size == m_size && (to->descriptor || !m_source->descriptor))
        m_source = to;
}
} // namespace graft
