#include "model/io/files.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <QFile>
#include <QSaveFile>

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

namespace graft {
namespace {
constexpr std::string_view tooLarge = "over 2 GiB, which is more than a protobuf message can hold";

/// Calls `take` with each unpacked piece.
template <typename Take>
void inflatePieces(std::string_view packed, const Progress& progress, const Take& take)
{
    google::protobuf::io::ArrayInputStream source(packed.data(), static_cast<int>(packed.size()));
    google::protobuf::io::GzipInputStream stream(&source, google::protobuf::io::GzipInputStream::GZIP);
    const void* piece = nullptr;
    for (int size = 0; stream.Next(&piece, &size);) {
        progress.throwIfCancelled();
        take(std::string_view(static_cast<const char*>(piece), size));
    }
    if (stream.ZlibErrorCode() != Z_STREAM_END)
        throw Error("its gzip data is damaged or cut short");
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

FileContent unpack(std::string bytes, const Progress& progress)
{
    if (!bytes.starts_with("\x1f\x8b"))
        return {std::move(bytes), false};
    // Large content is measured first, so that a bomb is refused without memory and a model needs no room to grow.
    constexpr std::int64_t keptUnmeasured = 64 << 20;
    FileContent content{{}, true};
    std::int64_t size = 0;
    inflatePieces(bytes, progress, [&](std::string_view piece) {
        size += std::ssize(piece);
        if (size > maxFileBytes)
            throw Error(cat("unpacked, it is ", tooLarge));
        if (size <= keptUnmeasured)
            content.bytes += piece;
    });
    if (size > keptUnmeasured) {
        content.bytes.clear();
        content.bytes.reserve(size);
        inflatePieces(bytes, progress, [&](std::string_view piece) { content.bytes += piece; });
    }
    return content;
}

void writeFile(const std::string& path, const std::function<void(QIODevice&)>& write)
{
    QSaveFile file(toQt(path));
    // Unbuffered, since Qt 6.4's commit() does not notice that its last flush failed.
    const bool opened = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    if (opened)
        write(file);
    if (!opened || file.error() != QFileDevice::NoError || !file.commit())
        throw FileError(cat("cannot write ", path, ": ", file.errorString().toStdString()));
}

void writeFile(const std::string& path, std::string_view bytes)
{
    writeFile(path, [bytes](QIODevice& device) { device.write(bytes.data(), std::ssize(bytes)); });
}
} // namespace graft
