#include "model/platform/staged_folder.h"

#include "model/base/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

namespace graft {
namespace {
namespace fs = std::filesystem;

fs::filesystem_error lastSystemError(const fs::path& path)
{
    return {"", path, std::error_code(errno, std::generic_category())};
}

void flushToDisk(const fs::path& path)
{
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    // Some file systems cannot flush a folder.
    const int error = descriptor < 0 || ::fsync(descriptor) != 0 ? errno : 0;
    if (descriptor >= 0)
        ::close(descriptor);
    if (error != 0 && error != EINVAL)
        throw fs::filesystem_error("", path, std::error_code(error, std::generic_category()));
}

void copyDurably(const fs::path& source, const fs::path& target)
{
    fs::copy_file(source, target);
    flushToDisk(target);
}

/// The path itself, then all below it, each folder before its content.
std::vector<fs::path> treeAt(const fs::path& root, bool followsLinks)
{
    std::vector<fs::path> paths{root};
    if (fs::is_directory(followsLinks ? fs::status(root) : fs::symlink_status(root)))
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
                 root, followsLinks ? fs::directory_options::follow_directory_symlink : fs::directory_options::none))
            paths.push_back(entry.path());
    return paths;
}

/// As far as it can: what is left over costs only space.
void removeTree(const fs::path& root)
{
    std::error_code ignored;
    fs::remove_all(root, ignored);
    if (!ignored)
        return;
    // Nothing can be removed from a read-only folder.
    fs::permissions(root, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (fs::recursive_directory_iterator entry(root, ignored), end; entry != end; entry.increment(ignored))
        if (fs::is_directory(entry->symlink_status(ignored)))
            fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, ignored);
    fs::remove_all(root, ignored);
}
} // namespace

StagedFolder::StagedFolder(std::filesystem::path target) : m_target(std::move(target))
{
    const std::string stem = cat('.', m_target.filename().string().substr(0, 100), ".saving-", ::getpid(), '-');
    for (int attempt = 0; m_path.empty() || !fs::create_directory(m_path); ++attempt)
        m_path = m_target.parent_path() / cat(stem, attempt);
}

StagedFolder::~StagedFolder()
{
    removeTree(m_path);
}

void StagedFolder::copy(const std::filesystem::path& source, const std::filesystem::path& name,
                        const Progress& progress) const
{
    fs::create_directories((m_path / name).parent_path());
    for (const fs::path& path : treeAt(source, true)) {
        progress.throwIfCancelled();
        const fs::path target = path == source ? m_path / name : m_path / name / path.lexically_relative(source);
        if (fs::is_directory(path))
            fs::create_directory(target);
        else
            copyDurably(path, target);
    }
}

void StagedFolder::keep(const std::filesystem::path& name, const Progress& progress) const
{
    for (const fs::path& path : treeAt(m_target / name, false)) {
        progress.throwIfCancelled();
        const fs::path target = m_path / path.lexically_relative(m_target);
        std::error_code unlinkable;
        if (fs::is_symlink(path)) {
            fs::copy_symlink(path, target);
        } else if (fs::is_directory(path)) {
            fs::create_directory(target);
            fs::permissions(target, fs::status(path).permissions() | fs::perms::owner_all);
        } else {
            fs::create_hard_link(path, target, unlinkable);
        }
        if (unlinkable)
            copyDurably(path, target);
    }
}

void StagedFolder::commit()
{
    flushToDisk(m_path);
    if (!fs::exists(m_target)) {
        fs::rename(m_path, m_target);
        return;
    }
    fs::permissions(m_path, fs::status(m_target).permissions());
#ifdef RENAME_EXCHANGE
    if (::renameat2(AT_FDCWD, m_path.c_str(), AT_FDCWD, m_target.c_str(), RENAME_EXCHANGE) == 0)
        return;
    if (errno != EINVAL && errno != ENOSYS)
        throw lastSystemError(m_target);
#endif
    // Where folders cannot be exchanged, as on NFS, the old one is whole under another name for the moment between.
    const fs::path aside = m_path.string() + "-old";
    fs::rename(m_target, aside);
    std::error_code failure;
    fs::rename(m_path, m_target, failure);
    if (failure) {
        fs::rename(aside, m_target);
        throw fs::filesystem_error("", m_target, failure);
    }
    m_path = aside;
}
} // namespace graft
