#pragma once
#include "model/platform/held_file.h"

namespace graft {
/// By relative path.
using ArchiveMembers = std::map<std::string, HeldFilePtr>;

/// Whether the bytes start like a zip or a tar archive, which may be gzipped.
[[nodiscard]] bool startsLikeArchive(std::string_view bytes);

/// Unpacks the regular files into memory, each named `path/MEMBER` for messages. Throws an Error that gives the cause
/// but no path, also for a member outside the archive's folder, and for an archive that unpacks to too much.
[[nodiscard]] ArchiveMembers unpackArchive(std::string_view bytes, const std::string& path,
                                           const Progress& progress = {});

/// Whether an archive of them would be within the limits for reading it.
[[nodiscard]] bool fitsAnArchive(const ArchiveMembers& members);
/// A tar archive, which depends on nothing but the paths and the content. Throws FileError.
[[nodiscard]] std::string packArchive(const ArchiveMembers& members, const Progress& progress = {});
} // namespace graft
