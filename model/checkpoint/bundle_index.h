#pragma once
#include <map>
#include <string>

namespace graft {
/// Every key and value of a checkpoint's `.index` file, which is a LevelDB table. Verifies its checksums.
/// Throws a FileError that names `path`.
[[nodiscard]] std::map<std::string, std::string> parseBundleIndex(std::string_view bytes, const std::string& path);
/// The same entries always give the same bytes.
[[nodiscard]] std::string printBundleIndex(const std::map<std::string, std::string>& entries);
} // namespace graft
