#pragma once
#include "model/platform/held_file.h"

#include <optional>

namespace graft {
/// By relative path.
using ArchiveMembers = std::map<std::string, HeldFilePtr>;

struct Archive {
    ArchiveMembers files;
    /// What each symbolic link holds, by its path.
    std::map<std::string, std::string> links = {};

    /// The path with all links followed. Nothing if they lead out of the archive, or in a circle.
    [[nodiscard]] std::optional<std::string> realPath(const std::string& path) const;
    /// Follows links. Null if there is no such file.
    [[nodiscard]] HeldFilePtr fileAt(const std::string& path) const;
    /// The paths of the files below a folder, also through links, and of the links there that lead nowhere. The folder
    /// is empty or ends in a slash. Throws an Error if links make them too many.
    [[nodiscard]] std::vector<std::string> pathsBelow(const std::string& folder) const;
};

/// Whether the bytes start like a zip or a tar archive, which may be gzipped.
[[nodiscard]] bool startsLikeArchive(std::string_view bytes);

/// Unpacks the regular files into memory, each named `path/MEMBER` for messages. Throws an Error that gives the cause
/// but no path, also for a member outside the archive's folder, and for an archive that unpacks to too much.
[[nodiscard]] Archive unpackArchive(std::string_view bytes, const std::string& path, const Progress& progress = {});

/// Whether an archive of them would be within the limits for reading it.
[[nodiscard]] bool fitsAnArchive(const ArchiveMembers& members);
/// A tar archive, which depends on nothing but the paths and the content. Throws FileError.
[[nodiscard]] std::string packArchive(const ArchiveMembers& members, const Progress& progress = {});
} // namespace graft
