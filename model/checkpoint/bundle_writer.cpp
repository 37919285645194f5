#include "model/checkpoint/bundle_writer.h"

#include "model/base/crc32c.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_index.h"
#include "model/platform/new_file.h"
#include "model/proto/messages.h"

#include <algorithm>

namespace graft {
namespace {
/// Computes an entry's checksum from its bytes, which come in pieces.
class EntryChecksum {
public:
    explicit EntryChecksum(const tf::BundleEntryProto& entry)
        : m_lengthsLeft(entry.dtype() == tf::DT_STRING ? *elementCount(shapeFromProto(entry.shape())) : 0)
    {
    }

    /// Variants are summed in a way of their own, so only a file's size and time can vouch for them.
    static bool covers(const tf::BundleEntryProto& entry) { return entry.dtype() != tf::DT_VARIANT; }

    void add(std::string_view bytes)
    {
        // Each string's length is stored as a varint, and summed as four bytes.
        for (; m_lengthsLeft > 0 && !bytes.empty(); bytes.remove_prefix(1)) {
            m_length |= std::uint64_t{static_cast<unsigned char>(bytes[0]) & 0x7fU} << std::min(m_shift, 56);
            m_shift = std::min(m_shift + 7, 63);
            if ((bytes[0] & 0x80) != 0)
                continue;
            const std::array word{static_cast<char>(m_length), static_cast<char>(m_length >> 8),
                                  static_cast<char>(m_length >> 16), static_cast<char>(m_length >> 24)};
            m_crc = crc32c({word.data(), word.size()}, m_crc);
            m_length = m_shift = 0;
            --m_lengthsLeft;
        }
        m_crc = crc32c(bytes, m_crc);
    }

    [[nodiscard]] std::uint32_t masked() const { return maskedCrc(m_crc); }

private:
    std::int64_t m_lengthsLeft;
    std::uint64_t m_length = 0;
    int m_shift = 0;
    std::uint32_t m_crc = 0;
};

std::string keyForPeople(const std::string& key)
{
    return key.starts_with('\0') ? "a part of a partitioned value" : key;
}

/// The entries of one value by their new keys: its own, and those of its parts. Empty if any of them is lost.
std::map<std::string, StoredValues::Source> entriesOfValue(const std::string& key, const StoredValues::Source& source)
{
    const Bundle& bundle = *source.bundle;
    if (!bundle.faultOf(source.key).empty())
        return {};
    std::map<std::string, StoredValues::Source> entries{{key, source}};
    const tf::BundleEntryProto whole = bundle.entry(source.key);
    for (const tf::TensorSliceProto& listed : whole.slices()) {
        const std::string part = sliceKey(source.key, sliceAsListed(listed));
        if (!bundle.faultOf(part).empty())
            return {};
        entries[sliceKey(key, sliceAsListed(listed))] = {source.bundle, part};
    }
    return entries;
}
} // namespace

BundleWriter::BundleWriter(const StoredValues& values) : m_values(values)
{
    const CheckpointFiles* opened = values.openedFiles();
    const auto isLostButSaved = [&](const std::string& key) {
        const Bundle& bundle = *values.openedBundle();
        if (!bundle.faultOf(key).empty())
            return false;
        const HeldFilePtr listed = bundle.listedPlaceOf(bundle.entry(key)).shard;
        return bundle.placeOf(key).shard != listed && !listed->isUnchanged();
    };
    // A shard that was overwritten cannot be copied, but its values may live on in what an earlier save wrote.
    if (values.isAsOpened() && opened &&
        !(values.openedBundle() && std::ranges::any_of(values.openedBundle()->entryKeys(), isLostButSaved)))
        planCopy();
    else if (!values.sources().empty())
        planRewrite();
}

void BundleWriter::planCopy()
{
    m_copied = m_values.openedFiles();
    for (const auto& [suffix, file] : m_copied->bySuffix)
        m_sizes[suffix] = file->size();
    if (m_sizes.contains(".index"))
        m_index = m_copied->bySuffix.at(".index")->bytes();
    if (m_values.sources().empty())
        return;
    std::map<HeldFilePtr, std::string> suffixOf;
    for (const auto& [suffix, file] : m_copied->bySuffix)
        suffixOf[file] = suffix;
    const std::shared_ptr<const Bundle> bundle = m_values.sources().begin()->second.bundle;
    for (const std::string& key : bundle->entryKeys())
        if (bundle->faultOf(key).empty())
            if (const tf::BundleEntryProto entry = bundle->entry(key); entry.slices().empty())
                m_items.push_back({{bundle, key}, entry, suffixOf.at(bundle->listedPlaceOf(entry).shard)});
}

void BundleWriter::planRewrite()
{
    std::map<std::string, StoredValues::Source> sources;
    for (const auto& [key, source] : m_values.sources())
        sources.merge(entriesOfValue(key, source));
    tf::BundleHeaderProto header;
    header.set_num_shards(1);
    header.mutable_version()->set_producer(1);
    std::map<std::string, std::string> entries{{"", printBinary(header)}};
    const std::string suffix = shardSuffix(0, 1);
    std::int64_t& size = m_sizes[suffix];
    for (const auto& [key, source] : sources) {
        tf::BundleEntryProto entry = source.bundle->entry(source.key);
        if (entry.slices().empty()) {
            entry.set_shard_id(0);
            entry.set_offset(size);
            size += entry.size();
            m_items.push_back({source, entry, suffix});
        }
        entries[key] = printBinary(entry);
    }
    m_index = printBundleIndex(entries);
    m_sizes[".index"] = std::ssize(m_index);
}

std::vector<std::string> BundleWriter::suffixes() const
{
    std::vector<std::string> all;
    all.reserve(m_sizes.size());
    for (const auto& [suffix, size] : m_sizes)
        all.push_back(suffix);
    return all;
}

const BundleWriter::Item* BundleWriter::firstMismatch(const std::string& suffix, const HeldFile& file,
                                                      const Progress& progress) const
{
    for (const Item& item : m_items) {
        if (item.suffix != suffix)
            continue;
        const ShardPlace from = item.source.bundle->placeOf(item.source.key);
        if (!EntryChecksum::covers(item.entry)) {
            if (!from.shard->isUnchanged())
                return &item;
            continue;
        }
        EntryChecksum checksum(item.entry);
        file.readPieces(item.entry.offset(), item.entry.size(), [&](std::string_view piece) {
            progress.throwIfCancelled();
            checksum.add(piece);
        });
        if (checksum.masked() != item.entry.crc32c())
            return &item;
    }
    return nullptr;
}

bool BundleWriter::isAt(const std::string& prefix, const Progress& progress) const
{
    const CheckpointFiles there = holdCheckpoint(prefix);
    // A file that could not be read on opening is no part of the copy, and no reason to touch the original.
    if (there.bySuffix.size() != m_sizes.size() || (!there.fault.empty() && !m_copied))
        return false;
    if (const auto index = there.bySuffix.find(".index"); index != there.bySuffix.end())
        if (index->second->bytes() != m_index)
            return false;
    return std::ranges::all_of(there.bySuffix, [&](const auto& each) {
        const std::string& suffix = each.first;
        if (!m_sizes.contains(suffix) || m_sizes.at(suffix) != each.second->size())
            return false;
        if (suffix == ".index")
            return true;
        if (m_copied) {
            const HeldFile& opened = *m_copied->bySuffix.at(suffix);
            const bool canCompare = !m_items.empty() && !opened.isInMemory();
            if (!canCompare || (opened.isUntouched() && opened.isAt(prefix + suffix)))
                return opened.isAt(prefix + suffix);
        }
        return !firstMismatch(suffix, *each.second, progress);
    });
}

void BundleWriter::copyFiles(const std::string& prefix, const Progress& progress) const
{
    double total = 1;
    for (const auto& [suffix, size] : m_sizes)
        total += static_cast<double>(size);
    double done = 0;
    for (const auto& [suffix, file] : m_copied->bySuffix) {
        NewFile copy(prefix + suffix, "the checkpoint", file->mode() | 0600);
        file->readPieces(0, file->size(), [&](std::string_view piece) {
            copy.write(piece);
            done += static_cast<double>(piece.size());
            progress.report(done / total);
        });
        // What nothing has touched is what was opened, even if it was damaged then. Otherwise the checksums decide.
        if (!file->isUntouched()) {
            if (m_items.empty())
                file->requireUnchanged();
            if (const Item* wrong = firstMismatch(suffix, *HeldFile::open(prefix + suffix), progress))
                throwWrongChecksum(*file, keyForPeople(wrong->source.key));
        }
        copy.finish();
    }
}

void BundleWriter::writeShard(const std::string& prefix, const Progress& progress) const
{
    const std::string suffix = shardSuffix(0, 1);
    NewFile shard(prefix + suffix, "the checkpoint");
    double done = 0;
    for (const Item& item : m_items) {
        const ShardPlace from = item.source.bundle->placeOf(item.source.key);
        EntryChecksum checksum(item.entry);
        from.shard->readPieces(from.offset, item.entry.size(), [&](std::string_view piece) {
            checksum.add(piece);
            shard.write(piece);
            done += static_cast<double>(piece.size());
            progress.report(done / static_cast<double>(m_sizes.at(suffix)));
        });
        if (!EntryChecksum::covers(item.entry))
            from.shard->requireUnchanged();
        else if (checksum.masked() != item.entry.crc32c())
            throwWrongChecksum(*from.shard, keyForPeople(item.source.key));
    }
    shard.finish();
}

void BundleWriter::write(const std::string& prefix, const Progress& progress) const
{
    if (m_copied) {
        copyFiles(prefix, progress);
    } else if (!m_sizes.empty()) {
        writeShard(prefix, progress);
        NewFile index(prefix + ".index", "the checkpoint");
        index.write(m_index);
        index.finish();
    }
}

void BundleWriter::adopt(const std::string& prefix) const
{
    m_values.noteSaved(m_index);
    const CheckpointFiles saved = holdCheckpoint(prefix);
    const auto index = saved.bySuffix.find(".index");
    // Another program may have been quick to write there.
    if (index != saved.bySuffix.end() && index->second->bytes() != m_index)
        return;
    for (const auto& [suffix, file] : saved.bySuffix)
        if (m_copied && m_copied->bySuffix.contains(suffix))
            m_copied->bySuffix.at(suffix)->moveTo(*file);
    const std::map<std::string, HeldFilePtr>& shards = m_copied ? m_copied->bySuffix : saved.bySuffix;
    for (const Item& item : m_items)
        if (const auto shard = shards.find(item.suffix);
            shard != shards.end() && shard->second->size() == m_sizes.at(item.suffix))
            item.source.bundle->moveTo(item.source.key, {shard->second, item.entry.offset()});
}
} // namespace graft
