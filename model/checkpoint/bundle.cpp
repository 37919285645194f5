#include "model/checkpoint/bundle.h"

#include "model/base/crc32c.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_index.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/proto/wire.h"

#include <QDir>
#include <QFileInfo>
#include <QtEndian>

namespace graft {
namespace {
/// A shard's name has five digits for the count.
constexpr int mostShards = 99'999;

/// Returns the checksum of what it read.
std::uint32_t readShardPart(const std::string& path, const tf::BundleEntryProto& entry, std::string& bytes,
                            const Progress& progress)
{
    QFile file(toQt(path));
    if (!file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
        throw FileError(cat("cannot read the checkpoint's shard ", path, ": ", file.errorString().toStdString()));
    if (entry.offset() > file.size() - entry.size() || !file.seek(entry.offset()))
        throw FileError(cat("the checkpoint's shard ", path, " is cut short"));
    std::uint32_t crc = 0;
    bytes.reserve(entry.size());
    // Pieces that fit the cache are cleared, filled and summed in one trip to memory.
    for (std::int64_t done = 0; done < entry.size(); done = std::ssize(bytes)) {
        progress.report(static_cast<double>(done) / static_cast<double>(entry.size()));
        const std::int64_t size = std::min<std::int64_t>(1 << 18, entry.size() - done);
        bytes.resize(done + size);
        if (file.read(&bytes[done], size) != size)
            throw FileError(cat("cannot read the checkpoint's shard ", path, ": ", file.errorString().toStdString()));
        crc = crc32c(std::string_view(bytes).substr(done), crc);
    }
    return crc;
}

/// Strings are stored as all their lengths, a checksum of those, and all their contents. Returns the checksum of the
/// whole, in which each length counts as four bytes; or nothing if the bytes are not of that form.
std::optional<std::uint32_t> unpackStoredStrings(std::string_view bytes, std::int64_t count, tf::TensorProto& tensor)
{
    std::vector<quint32> lengths;
    for (std::uint64_t total = 0; std::ssize(lengths) < count;) {
        const std::optional<std::uint64_t> length = takeVarint(bytes);
        if (!length || *length > bytes.size() || total + *length > bytes.size())
            return std::nullopt;
        total += lengths.emplace_back(*length);
    }
    if (bytes.size() < 4)
        return std::nullopt;
    std::uint32_t crc = 0;
    std::string_view contents = bytes.substr(4);
    for (const quint32 length : lengths) {
        std::array<char, 4> stored{};
        qToLittleEndian(length, stored.data());
        crc = crc32c({stored.data(), stored.size()}, crc);
        if (length > contents.size())
            return std::nullopt;
        tensor.add_string_val(contents.data(), length);
        contents.remove_prefix(length);
    }
    return crc32c(bytes, crc);
}

void requireFittingSize(const tf::BundleEntryProto& entry, const std::string& shownAs, const std::string& prefix)
{
    const std::int64_t count = *elementCount(shapeFromProto(entry.shape()));
    if (entry.size() > maxFileBytes)
        throw Refusal(cat(shownAs, " is stored in a piece of over 2 GiB, which is more than a constant can hold"));
    if (count > entry.size() || (entry.dtype() != tf::DT_STRING && count * elementSize(entry.dtype()) != entry.size()))
        throw FileError(cat(prefix, ".index gives ", shownAs, " a size that does not fit its shape"));
}

void copySharedElements(const tf::TensorProto& piece, const Slice& from, tf::TensorProto& tensor, const Slice& to)
{
    const int width = elementSize(tensor.dtype());
    forEachSharedRun(from, to, [&](std::int64_t source, std::int64_t target, std::int64_t count) {
        if (tensor.dtype() == tf::DT_STRING)
            std::copy_n(piece.string_val().begin() + source, count, tensor.mutable_string_val()->begin() + target);
        else
            piece.tensor_content().copy(&(*tensor.mutable_tensor_content())[target * width], count * width,
                                        source * width);
    });
}
} // namespace

bool isV1Checkpoint(const std::string& prefix)
{
    const QFileInfo whole(toQt(prefix));
    if (QFileInfo::exists(toQt(prefix + ".index")))
        return false;
    QStringList names = whole.dir().entryList({whole.fileName() + "-00000-of-?????"}, QDir::Files);
    if (whole.isFile())
        names.append(whole.fileName());
    return std::ranges::any_of(names, [&](const QString& name) {
        QFile file(whole.dir().filePath(name));
        return file.open(QIODevice::ReadOnly) && file.size() > 8 && file.seek(file.size() - 8) &&
               file.read(8).toStdString() == tableMagic;
    });
}

Bundle::Bundle(std::string prefix) : m_prefix(std::move(prefix))
{
    if (isV1Checkpoint(m_prefix))
        throw FileError(cat(m_prefix, " is a V1 checkpoint, which is not supported (restore it in TensorFlow and save "
                                      "it again)"));
    m_entries = readBundleIndex(m_prefix + ".index");
    tf::BundleHeaderProto header;
    if (!m_entries.contains("") || !parseBinary(m_entries.at(""), header) || header.num_shards() < 0 ||
        header.num_shards() > mostShards)
        throw FileError(cat(m_prefix, ".index has no valid header"));
    if (header.endianness() != tf::BundleHeaderProto::LITTLE)
        throw FileError(cat(m_prefix, " is a big-endian checkpoint, which is not supported"));
    m_shardCount = header.num_shards();
}

std::string Bundle::shardPath(int shard) const
{
    return m_prefix + QString::asprintf(".data-%05d-of-%05d", shard, m_shardCount).toStdString();
}

std::vector<std::string> Bundle::files() const
{
    std::vector<std::string> paths{m_prefix + ".index"};
    for (int shard = 0; shard < m_shardCount; ++shard)
        paths.push_back(shardPath(shard));
    return paths;
}

tf::BundleEntryProto Bundle::entry(const std::string& key, const std::string& shownAs) const
{
    if (!contains(key))
        throw Refusal(cat("the checkpoint ", m_prefix, " lacks ", key == shownAs ? "" : "a part of ", shownAs));
    tf::BundleEntryProto entry;
    const bool parses = parseBinary(m_entries.at(key), entry);
    if (!parses || !elementCount(shapeFromProto(entry.shape())) || entry.offset() < 0 || entry.size() < 0)
        throw FileError(cat(m_prefix, ".index has a damaged entry for ", shownAs));
    if (entry.dtype() != tf::DT_STRING && elementSize(entry.dtype()) == 0)
        throw Refusal(cat(shownAs, " is stored as ", dtypeName(entry.dtype()), ", which Graft cannot read"));
    return entry;
}

std::int64_t Bundle::byteSize(const StoredName& name) const
{
    const tf::BundleEntryProto whole = entry(name.key, name.key);
    if (whole.dtype() == tf::DT_STRING && whole.slices().empty() && name.slice.empty())
        return whole.size();
    Dims dims = parseSlice(name.slice, *shapeFromProto(whole.shape())).size;
    dims.push_back(std::max(1, elementSize(whole.dtype())));
    return elementCount(dims).value_or(INT64_MAX);
}

tf::TensorProto Bundle::readEntry(const tf::BundleEntryProto& entry, const std::string& shownAs,
                                  const Progress& progress) const
{
    const std::int64_t count = *elementCount(shapeFromProto(entry.shape()));
    requireFittingSize(entry, shownAs, m_prefix);
    tf::TensorProto tensor;
    tensor.set_dtype(entry.dtype());
    *tensor.mutable_tensor_shape() = entry.shape();
    const std::string path = shardPath(entry.shard_id());
    std::string bytes;
    std::optional<std::uint32_t> crc = readShardPart(path, entry, bytes, progress);
    if (entry.dtype() == tf::DT_STRING)
        crc = unpackStoredStrings(bytes, count, tensor);
    else
        tensor.set_tensor_content(std::move(bytes));
    if (!crc || maskedCrc(*crc) != entry.crc32c())
        throw FileError(cat("the checkpoint's shard ", path, " is damaged: the checksum of ", shownAs, " is wrong"));
    return tensor;
}

tf::TensorProto Bundle::read(const StoredName& name, const Progress& progress) const
{
    const tf::BundleEntryProto whole = entry(name.key, name.key);
    const Dims dims = *shapeFromProto(whole.shape());
    const Slice wanted = parseSlice(name.slice, dims);
    if (byteSize(name) > maxFileBytes)
        throw Refusal(cat(name.key, " takes over 2 GiB, which is more than a constant can hold"));

    std::vector<std::pair<Slice, tf::BundleEntryProto>> pieces;
    if (whole.slices().empty())
        pieces.emplace_back(Slice::whole(dims), whole);
    for (const tf::TensorSliceProto& listed : whole.slices()) {
        Slice slice = sliceAsListed(listed);
        const std::string key = sliceKey(name.key, slice);
        for (std::size_t axis = 0; axis < std::min(dims.size(), slice.size.size()); ++axis)
            if (slice.size[axis] == -1)
                slice.size[axis] = dims[axis];
        const tf::BundleEntryProto piece = entry(key, name.key);
        if (!slice.fits(dims) || piece.dtype() != whole.dtype() || shapeFromProto(piece.shape()) != slice.size)
            throw FileError(cat(m_prefix, ".index lists a part that does not fit ", name.key));
        pieces.emplace_back(std::move(slice), piece);
    }

    const std::int64_t count = *elementCount(wanted.size);
    std::int64_t covered = 0;
    for (const auto& [slice, piece] : pieces) {
        if (slice == wanted)
            return readEntry(piece, name.key, progress);
        covered += overlapSize(slice, wanted);
    }
    if (covered != count)
        throw Refusal(cat("the checkpoint ", m_prefix, " lacks a part of ", name.key));
    std::erase_if(pieces, [&](const auto& piece) { return overlapSize(piece.first, wanted) == 0; });
    // Room for the whole is taken only if the shards are large enough to hold its pieces.
    std::map<int, std::int64_t> claimed;
    for (const auto& [slice, piece] : pieces) {
        requireFittingSize(piece, name.key, m_prefix);
        const QFileInfo shard(toQt(shardPath(piece.shard_id())));
        if (!shard.exists())
            throw FileError(cat("cannot read the checkpoint's shard ", shardPath(piece.shard_id()), ": it is missing"));
        claimed[piece.shard_id()] += piece.size();
        if (claimed[piece.shard_id()] > shard.size())
            throw FileError(cat("the checkpoint's shard ", shardPath(piece.shard_id()), " is cut short"));
    }
    tf::TensorProto tensor;
    tensor.set_dtype(whole.dtype());
    *tensor.mutable_tensor_shape() = shapeToProto(wanted.size);
    for (const auto& [slice, piece] : pieces) {
        const tf::TensorProto part = readEntry(piece, name.key, progress);
        tensor.mutable_tensor_content()->resize(count * elementSize(whole.dtype()));
        while (whole.dtype() == tf::DT_STRING && tensor.string_val_size() < count)
            tensor.add_string_val();
        copySharedElements(part, slice, tensor, wanted);
    }
    return tensor;
}
} // namespace graft
