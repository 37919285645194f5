#include "model/platform/pending_moves.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/platform/new_file.h"

#include <fcntl.h>
#include <sys/file.h>

namespace graft {
namespace {
/// No file of a model has a hidden name at its top.
constexpr const char* moveListName = ".moves";

std::string sizeAndTimeOf(const std::filesystem::path& path)
{
    const FileStatus status = statusOf(path);
    return cat(status.size, '@', status.modified);
}

/// Whoever makes the moves holds this, and loses it by dying.
class MovingLock {
public:
    explicit MovingLock(const std::filesystem::path& hidden) : m_folder(hidden, O_RDONLY)
    {
        ::flock(m_folder.number(), LOCK_EX);
    }

private:
    FileDescriptor m_folder;
};
} // namespace

void PendingMoves::run(const std::filesystem::path& hidden, const std::vector<std::string>& removed,
                       const std::vector<std::string>& written, const std::string& graphFile)
{
    PendingMoves moves(hidden);
    for (const auto& [paths, isWritten] : {std::pair(removed, false), {written, true}, {{graphFile}, true}})
        for (const std::string& path : paths)
            moves.m_moves.push_back({path, isWritten, sizeAndTimeOf(moves.m_target / path)});
    const MovingLock lock(hidden);
    moves.writeList();
    try {
        moves.moveAll();
    } catch (...) {
        moves.undoAll();
        throw;
    }
    std::filesystem::remove(hidden / moveListName);
}

bool PendingMoves::areIn(const std::filesystem::path& hidden)
{
    return statusOf(hidden / moveListName).isFile();
}

void PendingMoves::finish(const std::filesystem::path& hidden)
{
    const MovingLock lock(hidden);
    PendingMoves moves(hidden);
    // With another graph in place, a later save has made this one void.
    if (!moves.readList() || moves.isOvertaken(moves.m_moves.back()))
        return;
    for (const Move& move : moves.m_moves)
        if (moves.isOvertaken(move))
            throw Error(cat("a save was interrupted, and ", move.path,
                            " has changed since, so it cannot be finished (its files, old and new, are in ",
                            hidden.string(), "; remove that folder once you have what you need)"));
    moves.moveAll();
    std::filesystem::remove(hidden / moveListName);
    std::error_code ignored;
    std::filesystem::remove_all(hidden, ignored);
}

void PendingMoves::writeList() const
{
    std::string list;
    for (const Move& move : m_moves)
        list += cat(move.isWritten ? '+' : '-', move.path, '\0', move.stamp, '\0');
    writeFile(m_hidden / moveListName, list);
    flushToDisk(m_hidden);
}

bool PendingMoves::readList()
{
    const std::vector<std::string> fields = split(areIn(m_hidden) ? readFile(m_hidden / moveListName) : "", '\0');
    for (std::size_t at = 0; at + 1 < fields.size(); at += 2)
        m_moves.push_back(
            {fields[at].empty() ? "" : fields[at].substr(1), fields[at].starts_with('+'), fields[at + 1]});
    // The folder may have come from anywhere, and must not reach outside itself.
    const auto isInside = [this](const Move& move) {
        return staysInsideFolder(move.path) &&
               std::ranges::all_of(std::array{m_hidden, m_target}, [&](const auto& root) {
                   const std::filesystem::path folder = (root / move.path).parent_path();
                   return weakly_canonical(folder) == folder;
               });
    };
    return !m_moves.empty() && std::ranges::all_of(m_moves, isInside);
}

bool PendingMoves::isDone(const Move& move) const
{
    return !isThereOrALink((move.isWritten ? m_hidden : m_target) / move.path);
}

bool PendingMoves::isOvertaken(const Move& move) const
{
    return !isDone(move) && isThereOrALink(m_target / move.path) && sizeAndTimeOf(m_target / move.path) != move.stamp;
}

std::filesystem::path PendingMoves::asidePath(const Move& move) const
{
    return m_hidden / cat(".old-", &move - m_moves.data(), '-',
                          std::filesystem::path(move.path).filename().string().substr(0, 100));
}

void PendingMoves::moveAll() const
{
    const auto setAside = [this](const Move& move) {
        if (isThereOrALink(m_target / move.path))
            rename(m_target / move.path, asidePath(move));
    };
    if (isDone(m_moves.back()))
        return;
    setAside(m_moves.back());
    for (const Move& move : m_moves) {
        if (isDone(move))
            continue;
        setAside(move);
        if (!move.isWritten)
            continue;
        create_directories((m_target / move.path).parent_path());
        rename(m_hidden / move.path, m_target / move.path);
    }
}

/// A new file goes back where it was, so that a kill in here still leaves moves that can be finished.
void PendingMoves::undoAll() const
{
    for (const Move& move : m_moves) {
        if (move.isWritten && isDone(move))
            rename(m_target / move.path, m_hidden / move.path);
        if (isThereOrALink(asidePath(move)))
            rename(asidePath(move), m_target / move.path);
    }
    std::filesystem::remove(m_hidden / moveListName);
}

void finishInterruptedSaves(const std::string& path)
try {
    const FileStatus status = statusOf(path);
    // A graph's file that is there has either not gone yet, or has come back last.
    if (path.empty() || (status.exists() && !status.isFolder()))
        return;
    const std::filesystem::path folder =
        status.isFolder() ? path : std::filesystem::absolute(path).parent_path().string();
    for (const std::string& name : namesIn(folder))
        if (isTemporaryName(name) && PendingMoves::areIn(folder / name) && !is_symlink(folder / name))
            PendingMoves::finish(canonical(folder) / name);
} catch (const std::filesystem::filesystem_error& error) {
    throw FileError(cat("a save was interrupted, and cannot be finished: ", error.code().message(), " (",
                        error.path1().string(), ')'));
}
} // namespace graft
