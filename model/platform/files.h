#pragma once
#include "model/base/progress.h"

#include <climits>
#include <optional>
#include <string>
class QIODevice;

namespace graft {
/// No protobuf message can be larger.
constexpr std::int64_t maxFileBytes = INT_MAX;

/// The last bytes of a LevelDB table, and so of a checkpoint's index and of a V1 checkpoint.
constexpr std::string_view tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

/// Throws a FileError that names the path, also past maxFileBytes.
[[nodiscard]] std::string readFile(const std::string& path, const Progress& progress = {});
/// Nothing if the bytes are not gzipped. Throws an Error that gives the cause but no path.
[[nodiscard]] std::optional<std::string> gunzip(std::string_view bytes, const Progress& progress = {});

/// At most that many bytes. Empty for whatever is not a readable regular file.
[[nodiscard]] std::string startOfFile(const std::string& path, std::int64_t most);

/// Throws FileError if a folder, a pipe, a device or a read-only file is there.
void requireReplaceableFile(const std::string& path);
/// Replaces the file atomically with what `write` produces, keeping its mode and, where allowed, its owner. On any
/// failure the old file stays. Throws FileError.
void writeFile(const std::string& path, const std::function<void(QIODevice&)>& write);
void writeFile(const std::string& path, std::string_view bytes);
} // namespace graft
