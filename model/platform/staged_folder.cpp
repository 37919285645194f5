#include "model/platform/staged_folder.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/file_status.h"
#include "model/platform/new_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ranges>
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

bool holdsWorkingDirectory(const fs::path& folder)
{
    std::error_code gone;
    const fs::path working = fs::current_path(gone);
    return !gone && std::ranges::mismatch(folder, working).in1 == folder.end();
}

/// An exchange rebuilds the whole tree. It would leave the user's shell in a deleted folder, and take a mounted
/// volume away with the old one.
bool canBeExchanged(const fs::path& folder)
{
    constexpr int mostEntries = 10'000;
    if (holdsWorkingDirectory(folder) || isMountPoint(folder) || !isWritable(folder.parent_path()))
        return false;
    std::error_code unreadable;
    int count = 0;
    for (fs::recursive_directory_iterator entry(folder, unreadable), end; !unreadable && entry != end;
         entry.increment(unreadable))
        if (++count > mostEntries || isMountPoint(entry->path()))
            return false;
    return !unreadable;
}

bool isThereOrALink(const fs::path& path)
{
    std::error_code missing;
    return fs::exists(fs::symlink_status(path, missing));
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

StagedFolder::StagedFolder(std::filesystem::path target, Method method) : m_target(std::move(target)), m_method(method)
{
    if (method == Method::Exchange && fs::exists(m_target) && !canBeExchanged(m_target))
        m_method = Method::FileByFile;
    m_path = temporaryPath(m_method == Method::Exchange ? m_target.parent_path() : m_target, m_target.filename());
    std::error_code failure;
    fs::create_directory(m_path, failure);
    if (failure)
        throw fs::filesystem_error("", m_path.parent_path(), failure);
    // Nobody sees the new files who could not see the old.
    if (m_method == Method::Exchange && fs::exists(m_target))
        fs::permissions(m_path, fs::status(m_target).permissions() | fs::perms::owner_all, failure);
}

StagedFolder::~StagedFolder()
{
    removeTree(m_path);
}

std::filesystem::path StagedFolder::pathFor(const std::string& relative) const
{
    fs::create_directories((m_path / relative).parent_path());
    return m_path / relative;
}

void StagedFolder::commit(const std::string& last, const Progress& progress)
{
    std::vector<std::string> written;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(m_path)) {
        written.push_back(entry.path().lexically_relative(m_path));
        FileStatus replaced = statusOf(m_target / written.back());
        replaced.mode |= entry.is_directory() ? 0700 : 0;
        if (replaced.isFolder() == entry.is_directory())
            inheritAccess(entry.path(), replaced);
        else if (replaced.exists())
            throw Error(cat(written.back(), " is a file in one model and a folder in the other"));
        if (entry.is_directory())
            flushToDisk(entry.path());
    }
    progress.throwIfCancelled();
    if (m_method == Method::FileByFile) {
        moveFiles(std::move(written), last);
        removeEmptyFolders(m_target);
        return;
    }
    keepTheRest(progress);
    removeEmptyFolders(m_path);
    exchange();
}

bool StagedFolder::changesBelow(const std::string& relative) const
{
    const auto next = m_removed.lower_bound(relative + '/');
    return fs::is_directory(m_path / relative) || (next != m_removed.end() && next->starts_with(relative + '/'));
}

void StagedFolder::keepTheRest(const Progress& progress) const
{
    for (std::vector<fs::path> folders(fs::exists(m_target) ? 1 : 0); !folders.empty();) {
        const fs::path folder = std::move(folders.back());
        folders.pop_back();
        for (const fs::directory_entry& entry : fs::directory_iterator(m_target / folder)) {
            progress.throwIfCancelled();
            const fs::path relative = folder / entry.path().filename();
            const fs::path kept = m_path / relative;
            // A linked folder may serve other models too, so changes go to a folder of this one's own.
            if (FileStatus status = statusOf(entry.path());
                status.isFolder() && (!entry.is_symlink() || changesBelow(relative))) {
                fs::create_directory(kept);
                status.mode |= 0700;
                inheritAccess(kept, status);
                folders.push_back(relative);
            } else if ((status.isFolder() || !m_removed.contains(relative)) && !isThereOrALink(kept)) {
                std::error_code unlinkable;
                if (!entry.is_symlink())
                    fs::create_hard_link(entry.path(), kept, unlinkable);
                else if (fs::canonical(entry.path().parent_path()) == entry.path().parent_path())
                    fs::copy_symlink(entry.path(), kept);
                else // A relative link would lead elsewhere from the new folder.
                    fs::create_symlink(fs::weakly_canonical(entry.path()), kept);
                if (unlinkable)
                    copyDurably(entry.path(), kept);
            }
        }
    }
}

void StagedFolder::moveFiles(std::vector<std::string> written, const std::string& last) const
{
    // A folder sorts before its content, and a shard before its index.
    std::ranges::sort(written, {}, [&](const std::string& path) { return std::pair(path == last, path); });
    std::ranges::copy_if(m_removed, std::back_inserter(written), [&](const std::string& path) {
        return !isThereOrALink(m_path / path) && statusOf(m_target / path).isFile();
    });
    for (const std::string& path : written)
        if (const fs::path folder = (m_target / path).parent_path(); fs::weakly_canonical(folder) != folder)
            throw Error(cat(folder.string(), " is a link to a folder that other models may use (save elsewhere)"));
    const auto aside = [&](std::size_t at) { return m_path / cat(".replaced-", at); };
    std::size_t at = 0;
    try {
        for (; at < written.size(); ++at) {
            const fs::path source = m_path / written[at];
            const fs::path target = m_target / written[at];
            if (fs::is_directory(source)) {
                fs::create_directory(target);
                continue;
            }
            // A second name keeps the old file for a rollback, without a moment in which the first names nothing.
            std::error_code unlinkable;
            if (isThereOrALink(target) && fs::exists(source))
                fs::create_hard_link(target, aside(at), unlinkable);
            if (unlinkable || !fs::exists(source))
                fs::rename(target, aside(at));
            if (fs::exists(source))
                fs::rename(source, target);
        }
    } catch (const fs::filesystem_error&) {
        std::error_code ignored;
        for (std::size_t undone = at + 1; undone-- > 0;) {
            if (isThereOrALink(aside(undone)))
                fs::rename(aside(undone), m_target / written[undone], ignored);
            else if (undone < at)
                fs::remove(m_target / written[undone], ignored);
        }
        throw;
    }
}

void StagedFolder::removeEmptyFolders(const std::filesystem::path& root) const
{
    for (const auto& path : std::views::reverse(m_removed))
        ::rmdir((root / path).c_str());
}

void StagedFolder::exchange()
{
    flushToDisk(m_path);
    if (!fs::exists(m_target)) {
        fs::rename(m_path, m_target);
        return;
    }
    inheritAccess(m_path, statusOf(m_target));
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
