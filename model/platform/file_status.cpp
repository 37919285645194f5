#include "model/platform/file_status.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

namespace graft {
namespace {
FileStatus statusFrom(const struct stat& found)
{
    const auto nanoseconds = [](const timespec& time) {
        // Centuries away, the product would overflow.
        return std::clamp<std::int64_t>(time.tv_sec, -9'000'000'000, 9'000'000'000) * 1'000'000'000 + time.tv_nsec;
    };
    using enum FileStatus::Kind;
    return {.kind = S_ISREG(found.st_mode) ? File : (S_ISDIR(found.st_mode) ? Folder : Special),
            .device = found.st_dev,
            .inode = found.st_ino,
            .size = found.st_size,
            .modified = nanoseconds(found.st_mtim),
            .touched = nanoseconds(found.st_ctim),
            .mode = found.st_mode & ALLPERMS,
            .owner = found.st_uid,
            .group = found.st_gid};
}
} // namespace

FileStatus statusOf(const std::string& path)
{
    struct stat found = {};
    return ::stat(path.c_str(), &found) == 0 ? statusFrom(found) : FileStatus();
}

FileStatus statusOf(int descriptor)
{
    struct stat found = {};
    return ::fstat(descriptor, &found) == 0 ? statusFrom(found) : FileStatus();
}

bool isThereOrALink(const std::string& path)
{
    struct stat found = {};
    return ::lstat(path.c_str(), &found) == 0;
}

bool isWritable(const std::string& path)
{
    return ::access(path.c_str(), W_OK) == 0;
}

void inheritAccess(const std::string& path, const FileStatus& replaced)
{
    if (!replaced.exists())
        return;
    // Only root gives a file away, but anyone may choose among their groups.
    for (const uid_t owner : {replaced.owner, static_cast<uid_t>(-1)})
        if (::chown(path.c_str(), owner, replaced.group) == 0)
            break;
    ::chmod(path.c_str(), replaced.mode);
}

std::vector<std::string> namesIn(const std::string& folder, std::size_t most)
{
    std::vector<std::string> names;
    const auto close = [](DIR* listing) { ::closedir(listing); };
    const std::unique_ptr<DIR, decltype(close)> listing(::opendir(folder.empty() ? "." : folder.c_str()));
    while (const dirent* entry = listing && names.size() < most ? ::readdir(listing.get()) : nullptr)
        if (const std::string_view name = entry->d_name; name != "." && name != "..")
            names.emplace_back(name);
    std::ranges::sort(names);
    return names;
}

bool staysInsideFolder(const std::string& path)
{
    const std::filesystem::path parts = path;
    return parts.is_relative() && parts.has_filename() && std::ranges::count(parts, "..") == 0;
}

bool isMountPoint(const std::string& path)
{
#ifdef STATX_ATTR_MOUNT_ROOT
    // Only this sees a folder that is bound from the same file system.
    struct statx found = {};
    if (::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, 0, &found) == 0 &&
        (found.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) != 0)
        return (found.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
#endif
    const FileStatus status = statusOf(path);
    return status.isFolder() && status.device != statusOf(path + "/..").device;
}
} // namespace graft
