#include "model/platform/staged_folder.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/file_status.h"
#include "model/platform/new_file.h"
#include "model/platform/pending_moves.h"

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
    // If even undoing has failed, the old files are in there.
    if (!PendingMoves::areIn(m_path))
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
    if (m_method == Method::Exchange) {
        keepTheRest(progress);
        removeEmptyFolders(m_path);
        if (exchange())
            return;
        const fs::path inside = m_target / m_path.filename();
        fs::rename(m_path, inside);
        m_path = inside;
    }
    moveFiles(written, last);
    removeEmptyFolders(m_target);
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

void StagedFolder::moveFiles(const std::vector<std::string>& written, const std::string& last) const
{
    std::vector<std::string> removed;
    std::ranges::copy_if(m_removed, std::back_inserter(removed), [&](const std::string& path) {
        return !isThereOrALink(m_path / path) && statusOf(m_target / path).isFile();
    });
    std::vector<std::string> files = written;
    std::erase_if(files, [&](const std::string& path) { return path == last || !fs::is_regular_file(m_path / path); });
    for (const std::vector<std::string>* paths : {&files, &removed})
        for (const std::string& path : *paths)
            if (const fs::path folder = (m_target / path).parent_path(); fs::weakly_canonical(folder) != folder)
                throw Error(cat(folder.string(), " is a link to a folder that other models may use (save elsewhere)"));
    PendingMoves::run(m_path, removed, files, last);
    for (const std::string& path : written)
        if (fs::is_directory(m_path / path))
            fs::create_directory(m_target / path);
}

void StagedFolder::removeEmptyFolders(const std::filesystem::path& root) const
{
    for (const auto& path : std::views::reverse(m_removed))
        ::rmdir((root / path).c_str());
}

bool StagedFolder::exchange()
{
    flushToDisk(m_path);
    if (!fs::exists(m_target)) {
        fs::rename(m_path, m_target);
        return true;
    }
    inheritAccess(m_path, statusOf(m_target));
    if (::renameat2(AT_FDCWD, m_path.c_str(), AT_FDCWD, m_target.c_str(), RENAME_EXCHANGE) == 0)
        return true;
    // NFS has no exchange, and an overlay cannot move a folder of its lower layer.
    if (errno != EINVAL && errno != ENOSYS && errno != EXDEV)
        throw lastSystemError(m_target);
    return false;
}
} // namespace graft
