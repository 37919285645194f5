#pragma once
#include "model/base/progress.h"
#include "model/checkpoint/checkpoint_files.h"
#include "model/checkpoint/slices.h"

#include <map>

namespace tensorflow {
class BundleEntryProto;
}

namespace graft {
/// What a checkpoint calls a variable's value.
struct StoredName {
    std::string key;
    /// For a piece of a partitioned variable, its place in the whole as RestoreV2 spells it.
    std::string slice = {};
    auto operator<=>(const StoredName&) const = default;
};

/// Where the bytes of one entry lie.
struct ShardPlace {
    /// Null if the shard is missing.
    HeldFilePtr shard;
    std::int64_t offset = 0;

    [[nodiscard]] bool holds(std::int64_t size) const { return shard && offset <= shard->size() - size; }
};

/// A checkpoint in the tensor bundle format: an index, which is read at once, and shards, which are read on demand.
/// Every failure is an Error that names the file or the key. Any thread may use it.
class Bundle {
public:
    explicit Bundle(CheckpointFiles files);

    /// `prefix` is the index's path without `.index`.
    explicit Bundle(const std::string& prefix) : Bundle(holdCheckpoint(prefix)) {}

    /// One value, in memory.
    Bundle(const std::string& key, const tf::TensorProto& tensor);

    [[nodiscard]] bool contains(const std::string& key) const { return !key.empty() && m_entries.contains(key); }

    /// Sorted. The parts of a partitioned value have entries of their own, whose keys start with a zero byte.
    [[nodiscard]] std::vector<std::string> entryKeys() const;
    /// Of any dtype.
    [[nodiscard]] tf::BundleEntryProto entry(const std::string& key) const;
    /// Why an entry's bytes were not all there on opening. Empty if they were.
    [[nodiscard]] std::string faultOf(const std::string& key) const;
    [[nodiscard]] ShardPlace placeOf(const std::string& key) const;
    /// Where the index puts an entry, even if it has moved since.
    [[nodiscard]] ShardPlace listedPlaceOf(const tf::BundleEntryProto& entry) const;
    /// From now on reads an entry's bytes from a copy of them, unless they are in memory.
    void moveTo(const std::string& key, ShardPlace copy) const;

    /// About how many bytes the value takes, without reading it.
    [[nodiscard]] std::int64_t byteSize(const StoredName& name) const;
    /// Verifies the checksums. Numbers come as `tensor_content`, strings as `string_val`.
    [[nodiscard]] tf::TensorProto read(const StoredName& name, const Progress& progress = {}) const;

private:
    [[nodiscard]] tf::BundleEntryProto readableEntry(const std::string& key, const std::string& shownAs) const;
    [[nodiscard]] tf::TensorProto readEntry(const std::string& key, const std::string& shownAs,
                                            const Progress& progress) const;

    CheckpointFiles m_files;
    std::map<std::string, std::string> m_entries;
    int m_shardCount = 0;
    mutable std::mutex m_mutex;
    mutable std::map<std::string, ShardPlace> m_moved;
};

/// Throws the FileError for bytes in this shard that do not have their checksum: it was overwritten, or is damaged.
[[noreturn]] void throwWrongChecksum(const HeldFile& shard, const std::string& shownAs);
} // namespace graft
