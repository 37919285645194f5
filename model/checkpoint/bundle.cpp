#include "model/checkpoint/bundle.h"

#include "model/base/crc32c.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_index.h"
#include "model/checkpoint/shard_encoding.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"

namespace graft {
namespace {
/// A shard's name has five digits for the count.
constexpr int mostShards = 99'999;

void requireFittingSize(const tf::BundleEntryProto& entry, const std::string& shownAs, const std::string& prefix)
{
    const std::int64_t count = *elementCount(shapeFromProto(entry.shape()));
    if (entry.size() > maxFileBytes)
        throw Refusal(cat(shownAs, " is stored in a piece of over 2 GiB, which is more than a constant can hold"));
    if (count > entry.size() || (entry.dtype() != tf::DT_STRING && count * elementSize(entry.dtype()) != entry.size()))
        throw FileError(cat(prefix, ".index gives ", shownAs, " a size that does not fit its shape"));
}

} // namespace

Bundle::Bundle(CheckpointFiles files) : m_files(std::move(files))
{
    const auto index = m_files.bySuffix.find(".index");
    if (index == m_files.bySuffix.end()) {
        if (!m_files.fault.empty())
            throw FileError(m_files.fault);
        if (std::ranges::any_of(m_files.bySuffix, [](const auto& file) { return !file.first.starts_with('.'); }))
            throw FileError(cat(m_files.prefix,
                                " is a V1 checkpoint, which is not supported (restore it in TensorFlow and "
                                "save it again)"));
        throw FileError(cat("cannot read the checkpoint: there is no ", m_files.prefix, ".index"));
    }
    m_entries = parseBundleIndex(index->second->bytes(), m_files.prefix + ".index");
    tf::BundleHeaderProto header;
    if (!m_entries.contains("") || !parseBinary(m_entries.at(""), header) || header.num_shards() < 0 ||
        header.num_shards() > mostShards)
        throw FileError(cat(m_files.prefix, ".index has no valid header"));
    if (header.endianness() != tf::BundleHeaderProto::LITTLE)
        throw FileError(cat(m_files.prefix, " is a big-endian checkpoint, which is not supported"));
    m_shardCount = header.num_shards();
}

Bundle::Bundle(const std::string& key, const tf::TensorProto& tensor) : m_files{"of edited values"}, m_shardCount(1)
{
    ShardBytes stored = shardBytesOf(tensor);
    tf::BundleEntryProto entry;
    entry.set_dtype(tensor.dtype());
    *entry.mutable_shape() = shapeToProto(shapeFromProto(tensor.tensor_shape()));
    entry.set_size(std::ssize(stored.bytes));
    entry.set_crc32c(stored.checksum);
    m_entries[key] = entry.SerializeAsString();
    m_files.bySuffix[shardSuffix(0, 1)] = std::make_shared<const HeldFile>(std::move(stored.bytes));
}

std::vector<std::string> Bundle::entryKeys() const
{
    std::vector<std::string> keys;
    for (const auto& [key, entry] : m_entries)
        if (!key.empty())
            keys.push_back(key);
    return keys;
}

tf::BundleEntryProto Bundle::entry(const std::string& key) const
{
    const std::string shownAs = key.starts_with('\0') ? "a part of a partitioned value" : key;
    if (!contains(key))
        throw Refusal(cat("the checkpoint ", m_files.prefix, " lacks ", shownAs));
    tf::BundleEntryProto entry;
    const bool parses = parseBinary(m_entries.at(key), entry);
    if (!parses || !elementCount(shapeFromProto(entry.shape())) || entry.offset() < 0 || entry.size() < 0)
        throw FileError(cat(m_files.prefix, ".index has a damaged entry for ", shownAs));
    return entry;
}

std::string Bundle::faultOf(const std::string& key) const
{
    try {
        const tf::BundleEntryProto listed = entry(key);
        const ShardPlace place = listedPlaceOf(listed);
        if (!listed.slices().empty() || place.holds(listed.size()))
            return {};
        const std::string path = m_files.prefix + shardSuffix(listed.shard_id(), m_shardCount);
        if (place.shard)
            return cat("the checkpoint's shard ", path, " is cut short");
        return m_files.fault.empty() ? cat("cannot read the checkpoint's shard ", path, ": it is missing")
                                     : m_files.fault;
    } catch (const Error& error) {
        return error.what();
    }
}

ShardPlace Bundle::listedPlaceOf(const tf::BundleEntryProto& entry) const
{
    const auto shard = m_files.bySuffix.find(shardSuffix(entry.shard_id(), m_shardCount));
    return {shard == m_files.bySuffix.end() ? nullptr : shard->second, entry.offset()};
}

ShardPlace Bundle::placeOf(const std::string& key) const
{
    const std::scoped_lock lock(m_mutex);
    const auto moved = m_moved.find(key);
    return moved == m_moved.end() ? listedPlaceOf(entry(key)) : moved->second;
}

void Bundle::moveTo(const std::string& key, ShardPlace copy) const
{
    if (const HeldFilePtr shard = placeOf(key).shard; shard && shard->isInMemory())
        return;
    const std::scoped_lock lock(m_mutex);
    m_moved[key] = std::move(copy);
}

tf::BundleEntryProto Bundle::readableEntry(const std::string& key, const std::string& shownAs) const
{
    if (!contains(key))
        throw Refusal(cat("the checkpoint ", m_files.prefix, " lacks ", key == shownAs ? "" : "a part of ", shownAs));
    tf::BundleEntryProto entry = this->entry(key);
    if (entry.dtype() != tf::DT_STRING && elementSize(entry.dtype()) == 0)
        throw Refusal(cat(shownAs, " is stored as ", dtypeName(entry.dtype()), ", which Graft cannot read"));
    return entry;
}

std::int64_t Bundle::byteSize(const StoredName& name) const
{
    const tf::BundleEntryProto whole = readableEntry(name.key, name.key);
    if (whole.dtype() == tf::DT_STRING && whole.slices().empty() && name.slice.empty())
        return whole.size();
    Dims dims = parseSlice(name.slice, *shapeFromProto(whole.shape())).size;
    dims.push_back(std::max(1, elementSize(whole.dtype())));
    return elementCount(dims).value_or(INT64_MAX);
}

tf::TensorProto Bundle::readEntry(const std::string& key, const std::string& shownAs, const Progress& progress) const
{
    const tf::BundleEntryProto listed = entry(key);
    requireFittingSize(listed, shownAs, m_files.prefix);
    const ShardPlace place = placeOf(key);
    if (!place.holds(listed.size()))
        throw FileError(faultOf(key));
    tf::TensorProto tensor;
    tensor.set_dtype(listed.dtype());
    *tensor.mutable_tensor_shape() = listed.shape();
    std::string bytes;
    bytes.reserve(listed.size());
    std::uint32_t crc = 0;
    place.shard->readPieces(place.offset, listed.size(), [&](std::string_view piece) {
        progress.report(static_cast<double>(bytes.size()) / static_cast<double>(listed.size()));
        crc = crc32c(piece, crc);
        bytes += piece;
    });
    std::optional<std::uint32_t> checksum = maskedCrc(crc);
    if (listed.dtype() == tf::DT_STRING)
        checksum = unpackStoredStrings(bytes, *elementCount(shapeFromProto(listed.shape())), tensor);
    else
        tensor.set_tensor_content(std::move(bytes));
    if (checksum != listed.crc32c())
        throwWrongChecksum(*place.shard, shownAs);
    return tensor;
}

tf::TensorProto Bundle::read(const StoredName& name, const Progress& progress) const
{
    const tf::BundleEntryProto whole = readableEntry(name.key, name.key);
    const Dims dims = *shapeFromProto(whole.shape());
    const Slice wanted = parseSlice(name.slice, dims);
    if (byteSize(name) > maxFileBytes)
        throw Refusal(cat(name.key, " takes over 2 GiB, which is more than a constant can hold"));

    std::vector<std::pair<Slice, std::string>> pieces;
    if (whole.slices().empty())
        pieces.emplace_back(Slice::whole(dims), name.key);
    for (const tf::TensorSliceProto& listed : whole.slices()) {
        Slice slice = sliceAsListed(listed);
        const std::string key = sliceKey(name.key, slice);
        for (std::size_t axis = 0; axis < std::min(dims.size(), slice.size.size()); ++axis)
            if (slice.size[axis] == -1)
                slice.size[axis] = dims[axis];
        const tf::BundleEntryProto piece = readableEntry(key, name.key);
        if (!slice.fits(dims) || !piece.slices().empty() || piece.dtype() != whole.dtype() ||
            shapeFromProto(piece.shape()) != slice.size)
            throw FileError(cat(m_files.prefix, ".index lists a part that does not fit ", name.key));
        pieces.emplace_back(std::move(slice), key);
    }

    const std::int64_t count = *elementCount(wanted.size);
    std::int64_t covered = 0;
    for (const auto& [slice, key] : pieces) {
        if (slice == wanted)
            return readEntry(key, name.key, progress);
        covered += overlapSize(slice, wanted);
    }
    if (covered != count)
        throw Refusal(cat("the checkpoint ", m_files.prefix, " lacks a part of ", name.key));
    std::erase_if(pieces, [&](const auto& piece) { return overlapSize(piece.first, wanted) == 0; });
    // Room for the whole is taken only if the shards are large enough to hold its pieces.
    std::map<HeldFilePtr, std::int64_t> claimed;
    for (const auto& [slice, key] : pieces) {
        const tf::BundleEntryProto piece = entry(key);
        requireFittingSize(piece, name.key, m_files.prefix);
        const ShardPlace place = listedPlaceOf(piece);
        if (!place.holds(piece.size()))
            throw FileError(faultOf(key));
        claimed[place.shard] += piece.size();
        if (claimed[place.shard] > place.shard->size())
            throw FileError(cat("the checkpoint's shard ", place.shard->path(), " is cut short"));
    }
    tf::TensorProto tensor;
    tensor.set_dtype(whole.dtype());
    *tensor.mutable_tensor_shape() = shapeToProto(wanted.size);
    for (const auto& [slice, key] : pieces) {
        const tf::TensorProto part = readEntry(key, name.key, progress);
        tensor.mutable_tensor_content()->resize(count * elementSize(whole.dtype()));
        while (whole.dtype() == tf::DT_STRING && tensor.string_val_size() < count)
            tensor.add_string_val();
        copySharedElements(part, slice, tensor, wanted);
    }
    return tensor;
}

void throwWrongChecksum(const HeldFile& shard, const std::string& shownAs)
{
    shard.requireUnchanged();
    throw FileError(
        cat("the checkpoint's shard ", shard.path(), " is damaged: the checksum of ", shownAs, " is wrong"));
}
} // namespace graft
