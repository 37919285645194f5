#pragma once
#include "model/platform/held_file.h"

namespace graft {
/// The files of one checkpoint, by what follows the prefix in their names, such as `.index`.
struct CheckpointFiles {
    std::string prefix;
    std::map<std::string, HeldFilePtr> bySuffix = {};
    /// Why one of them could not be opened. Empty if all could.
    std::string fault = {};
};

/// Whether a name that ends so after the prefix is an index's, a shard's or a V1 shard's.
[[nodiscard]] bool isCheckpointSuffix(std::string_view suffix);
/// `.data-00000-of-00001`.
[[nodiscard]] std::string shardSuffix(int shard, int count);

/// The prefix that is meant by the path of one of its files, or of the `.meta` file beside it. Any other is left as it
/// is.
[[nodiscard]] std::string checkpointPrefixOf(const std::string& path);
/// The suffixes of the checkpoint's files that are on disk. Empty if there is no checkpoint.
[[nodiscard]] std::vector<std::string> checkpointSuffixesAt(const std::string& prefix);
[[nodiscard]] CheckpointFiles holdCheckpoint(const std::string& prefix);
} // namespace graft
