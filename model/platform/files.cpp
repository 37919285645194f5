#include "model/platform/files.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/held_file.h"
#include "model/platform/new_file.h"

#include <QFile>
#include <QScopeGuard>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <memory>

namespace graft {
namespace {
constexpr std::string_view tooLarge = "over 2 GiB, which is more than a protobuf message can hold";

/// Keeps the first failure, since those who write to a device do not all look.
class NewFileDevice : public QIODevice {
public:
    explicit NewFileDevice(NewFile& file) : m_file(file) { QIODevice::open(WriteOnly | Unbuffered); }

    void throwIfFailed() const
    {
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

protected:
    qint64 readData(char* /*data*/, qint64 /*size*/) override { return -1; }

    qint64 writeData(const char* data, qint64 size) override
    {
        try {
            throwIfFailed();
            m_file.write({data, static_cast<std::size_t>(size)});
            return size;
        } catch (const WriteError& error) {
            m_failure = std::current_exception();
            setErrorString(toQt(error.reason()));
            return -1;
        }
    }

private:
    NewFile& m_file;
    std::exception_ptr m_failure;
};

/// Even where the last link leads to nothing yet.
std::filesystem::path withoutLastLinks(std::filesystem::path path)
{
    constexpr int mostLinks = 40;
    std::error_code noLink;
    for (int count = 0; count < mostLinks; ++count) {
        const std::filesystem::path target = read_symlink(path, noLink);
        if (noLink)
            break;
        path = path.parent_path() / target;
    }
    return path;
}

/// A file that is mounted cannot be replaced, only written to.
bool overwriteMountedFile(const std::string& source, const std::string& target)
{
    std::ofstream out(target, std::ios::binary);
    if (statusOf(source).size > 0)
        out << std::ifstream(source, std::ios::binary).rdbuf();
    out.close();
    return out && statusOf(target).size == statusOf(source).size;
}

/// Calls `take` with each unpacked piece. Protobuf's own stream would take a file that is cut short for a whole one.
template <typename Take>
void inflatePieces(std::string_view packed, const Progress& progress, const Take& take)
{
    constexpr int gzipOnly = 16;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + gzipOnly) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = static_cast<uInt>(packed.size());
    std::vector<char> piece(std::size_t{1} << 18);
    for (;;) {
        progress.throwIfCancelled();
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = static_cast<uInt>(piece.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            throw Error("its gzip data is damaged or cut short");
        take(std::string_view(piece.data(), piece.size() - stream.avail_out));
        if (status != Z_STREAM_END)
            continue;
        // Further members may follow, or padding.
        if (packed.find_first_not_of('\0', packed.size() - stream.avail_in) == std::string_view::npos)
            return;
        inflateReset(&stream);
    }
}
} // namespace

std::string readFile(const std::string& path, const Progress& progress)
{
    const auto failure = [&](std::string_view cause) { return FileError(cat("cannot read ", path, ": ", cause)); };
    // Qt would take any name that starts with a colon for a resource's, and would change one that is not UTF-8.
    const bool isResource = path.starts_with(":/") && !statusOf(path).exists();
    if (statusOf(path).isFolder())
        throw failure("it is a folder");
    const FileDescriptor descriptor(path, O_RDONLY);
    if (!isResource && !descriptor.isOpen())
        throw failure(lastSystemMessage());
    QFile file(isResource ? toQt(path) : QString());
    constexpr QIODevice::OpenMode mode = QIODevice::ReadOnly | QIODevice::Unbuffered;
    if (!(isResource ? file.open(mode) : file.open(descriptor.number(), mode)))
        throw failure(file.errorString().toStdString());
    const qint64 expected = file.size();
    if (expected > maxFileBytes)
        throw failure(cat("it is ", tooLarge));
    std::string bytes;
    bytes.reserve(expected);
    std::vector<char> piece(std::size_t{1} << 18);
    while (const qint64 size = file.read(piece.data(), std::ssize(piece))) {
        if (size < 0)
            throw failure(file.errorString().toStdString());
        if (std::ssize(bytes) + size > maxFileBytes)
            throw failure(cat("it is ", tooLarge));
        bytes.append(piece.data(), size);
        progress.report(static_cast<double>(bytes.size()) /
                        static_cast<double>(std::max<qint64>(expected, std::ssize(bytes))));
    }
    return bytes;
}

std::optional<std::string> gunzip(std::string_view bytes, const Progress& progress)
{
    if (!bytes.starts_with("\x1f\x8b"))
        return std::nullopt;
    // Large content is measured first, so that a bomb is refused without memory and a model needs no room to grow.
    constexpr std::int64_t keptUnmeasured = 64 << 20;
    std::string content;
    std::int64_t size = 0;
    inflatePieces(bytes, progress, [&](std::string_view piece) {
        size += std::ssize(piece);
        if (size > maxFileBytes)
            throw Error(cat("unpacked, it is ", tooLarge));
        if (size <= keptUnmeasured)
            content += piece;
    });
    if (size > keptUnmeasured) {
        content.clear();
        content.reserve(size);
        inflatePieces(bytes, progress, [&](std::string_view piece) { content += piece; });
    }
    return content;
}

std::string startOfFile(const std::string& path, std::int64_t most)
{
    try {
        const HeldFilePtr file = HeldFile::open(path, 0);
        std::string start(std::min(most, file->size()), '\0');
        file->read(0, start);
        return start;
    } catch (const FileError&) {
        return {};
    }
}

void requireReplaceableFile(const std::string& path)
{
    const FileStatus status = statusOf(path);
    if (status.exists() && !status.isFile())
        throw WriteError(path,
                         cat("it is ", status.isFolder() ? "a folder" : "a pipe or a device, which is never replaced"));
    if (status.exists() && !isWritable(path))
        throw WriteError(path, "the file is read-only");
}

void writeFile(const std::string& path, const std::function<void(QIODevice&)>& write)
{
    requireReplaceableFile(path);
    const FileStatus replaced = statusOf(path);
    const std::filesystem::path target = withoutLastLinks(path);
    const std::string temporary = temporaryPath(target.parent_path(), target.filename());
    NewFile file(temporary, path, replaced.exists() ? 0600 : 0666);
    const auto cleanup = qScopeGuard([&] { ::unlink(temporary.c_str()); });
    NewFileDevice device(file);
    write(device);
    device.throwIfFailed();
    inheritAccess(temporary, replaced);
    file.finish();
    if (::rename(temporary.c_str(), target.c_str()) == 0)
        return;
    if (errno != EBUSY || !overwriteMountedFile(temporary, target))
        throw WriteError(path, lastSystemMessage());
}

void writeFile(const std::string& path, std::string_view bytes)
{
    writeFile(path, [bytes](QIODevice& device) { device.write(bytes.data(), bytes.size()); });
}
} // namespace graft
