#pragma once
#include "model/checkpoint/stored_values.h"
#include "model/proto/containers.pb.h"

namespace graft {
/// Saves stored values as a checkpoint. One that is as it was opened is copied byte for byte. Any other is streamed
/// into one shard, in the order of its keys, without the values that were already lost on opening. Failures are an
/// Error, also if the bytes to copy are no longer those that were opened. The values must outlive it.
class BundleWriter {
public:
    explicit BundleWriter(const StoredValues& values);

    /// Of the files that it writes. Empty if there are no values.
    [[nodiscard]] std::vector<std::string> suffixes() const;
    /// Whether that checkpoint already is what write() would make. It may have to read all of it.
    [[nodiscard]] bool isAt(const std::string& prefix, const Progress& progress = {}) const;
    /// The files must not exist.
    void write(const std::string& prefix, const Progress& progress = {}) const;
    /// Has the values, and all copies of them, read from what was written, which is now at `prefix`.
    void adopt(const std::string& prefix) const;

private:
    /// An entry that has data.
    struct Item {
        StoredValues::Source source;
        /// As the new index has it.
        tf::BundleEntryProto entry;
        std::string suffix;
    };

    void planCopy();
    void planRewrite();
    /// The first item in that shard that lacks its checksum in `file`, or null.
    [[nodiscard]] const Item* firstMismatch(const std::string& suffix, const HeldFile& file,
                                            const Progress& progress) const;
    void copyFiles(const std::string& prefix, const Progress& progress) const;
    void writeShard(const std::string& prefix, const Progress& progress) const;

    const StoredValues& m_values;
    /// The files to copy. Null for a rewrite.
    const CheckpointFiles* m_copied = nullptr;
    std::string m_index;
    std::vector<Item> m_items;
    std::map<std::string, std::int64_t> m_sizes;
};
} // namespace graft
