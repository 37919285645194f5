#pragma once
#include "model/base/progress.h"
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

/// A checkpoint in the tensor bundle format: an index, which is read at once, and shards, which are read on demand.
/// Every failure is an Error that names the file or the key.
class Bundle {
public:
    /// `prefix` is the index's path without `.index`.
    explicit Bundle(std::string prefix);

    [[nodiscard]] bool contains(const std::string& key) const { return !key.empty() && m_entries.contains(key); }

    /// The index, then the shards that it counts, whether they exist or not.
    [[nodiscard]] std::vector<std::string> files() const;
    /// About how many bytes the value takes, without reading it.
    [[nodiscard]] std::int64_t byteSize(const StoredName& name) const;
    /// Verifies the checksums. Numbers come as `tensor_content`, strings as `string_val`.
    [[nodiscard]] tf::TensorProto read(const StoredName& name, const Progress& progress = {}) const;

private:
    [[nodiscard]] tf::BundleEntryProto entry(const std::string& key, const std::string& shownAs) const;
    [[nodiscard]] std::string shardPath(int shard) const;
    [[nodiscard]] tf::TensorProto readEntry(const tf::BundleEntryProto& entry, const std::string& shownAs,
                                            const Progress& progress) const;

    std::string m_prefix;
    std::map<std::string, std::string> m_entries;
    int m_shardCount = 0;
};

/// Whether there is a checkpoint with this prefix in the format that TensorFlow wrote before version 0.12.
[[nodiscard]] bool isV1Checkpoint(const std::string& prefix);
} // namespace graft
