#pragma once
#include <map>
#include <string>

namespace graft::test {
/// One record of an events file, with its length and checksums.
[[nodiscard]] std::string recordOf(const std::string& content);
/// A LevelDB table, such as a checkpoint's index.
[[nodiscard]] std::string tableOf(const std::map<std::string, std::string>& entries);
} // namespace graft::test
