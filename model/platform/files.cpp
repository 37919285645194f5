#include "model/platform/files.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <QFile>
#include <QSaveFile>

#include <zlib.h>

#include <memory>

namespace graft {
namespace {
constexpr std::string_view tooLarge = "over 2 GiB, which is more than a protobuf message can hold";

/// QSaveFile takes a write that the disk cuts short for a success, and would commit the stump if it was the last.
class WholeWritesFile : public QSaveFile {
public:
    using QSaveFile::QSaveFile;

    bool isWhole() const { return m_isWhole; }

protected:
    qint64 writeData(const char* data, qint64 size) override
    {
        for (qint64 done = 0; done < size;) {
            const qint64 written = QSaveFile::writeData(data + done, size - done);
            if (written <= 0) {
                m_isWhole = false;
                return -1;
            }
            done += written;
        }
        return size;
    }

private:
    bool m_isWhole = true;
};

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
    QFile file(toQt(path));
    const auto failure = [&](std::string_view cause) { return FileError(cat("cannot read ", path, ": ", cause)); };
    if (!file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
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

void writeFile(const std::string& path, const std::function<void(QIODevice&)>& write)
{
    WholeWritesFile file(toQt(path));
    // Unbuffered, since Qt 6.4's commit() does not notice that its last flush failed.
    const bool opened = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    if (opened)
        write(file);
    if (!opened || !file.isWhole() || file.error() != QFileDevice::NoError || !file.commit())
        throw FileError(cat("cannot write ", path, ": ", file.errorString().toStdString()));
}

void writeFile(const std::string& path, std::string_view bytes)
{
    writeFile(path, [bytes](QIODevice& device) { device.write(bytes.data(), bytes.size()); });
}
} // namespace graft
