#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace graft {
/// What the file system says about a file. Paths are bytes, in whatever encoding.
struct FileStatus {
    /// Special: a pipe, a device or a socket.
    enum class Kind { Missing, File, Folder, Special };

    Kind kind = Kind::Missing;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    /// When the content was last written, in nanoseconds since 1970.
    std::int64_t modified = 0;
    /// When anything about the file last changed, even its name. No program can set this time.
    std::int64_t touched = 0;
    unsigned mode = 0;
    unsigned owner = 0;
    unsigned group = 0;

    [[nodiscard]] bool exists() const { return kind != Kind::Missing; }

    [[nodiscard]] bool isFile() const { return kind == Kind::File; }

    [[nodiscard]] bool isFolder() const { return kind == Kind::Folder; }

    [[nodiscard]] bool isSameFile(const FileStatus& other) const
    {
        return exists() && other.exists() && device == other.device && inode == other.inode;
    }
};

/// Follows links. What cannot be reached is Missing.
[[nodiscard]] FileStatus statusOf(const std::string& path);
[[nodiscard]] FileStatus statusOf(int descriptor);
/// Also for a link that leads nowhere.
[[nodiscard]] bool isThereOrALink(const std::string& path);

[[nodiscard]] bool isWritable(const std::string& path);

/// Gives a file the mode of the one that it replaces and, where that is allowed, its owner and group.
void inheritAccess(const std::string& path, const FileStatus& replaced);

/// The names in a folder, sorted: at most `most` of them, and none if it cannot be read.
[[nodiscard]] std::vector<std::string> namesIn(const std::string& folder, std::size_t most = SIZE_MAX);
/// Whether the path is relative, names something, and has no `..` in it.
[[nodiscard]] bool staysInsideFolder(const std::string& path);
[[nodiscard]] bool isMountPoint(const std::string& path);
} // namespace graft
