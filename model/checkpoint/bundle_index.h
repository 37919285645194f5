#pragma once
#include <map>
#include <string>

namespace graft {
/// Every key and value of a checkpoint's `.index` file, which is a LevelDB table. Verifies its checksums.
/// Throws FileError.
[[nodiscard]] std::map<std::string, std::string> readBundleIndex(const std::string& path);
} // namespace graft
