#pragma once
#include "model/base/progress.h"

#include <filesystem>
#include <set>
#include <vector>

namespace graft {
/// Changes to a folder, which are prepared in a hidden one and then made together. Unless they all are, the target is
/// as it was. Failures are an Error or a `std::filesystem::filesystem_error`.
class StagedFolder {
public:
    enum class Method {
        /// The two folders are exchanged in one step. For a target that cannot or should not be moved, such as a
        /// mount point or the working directory, or on a file system that has no exchange, this means FileByFile.
        Exchange,
        /// The files are moved one by one, as a PendingMoves.
        FileByFile
    };

    /// `target` is absolute, and has no links in it.
    StagedFolder(std::filesystem::path target, Method method);
    ~StagedFolder();
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;

    /// Where to write what will be at that relative path. The folders above it are made.
    [[nodiscard]] std::filesystem::path pathFor(const std::string& relative) const;

    /// Notes that a file goes, unless it is written anew, or that a folder goes if it is left empty.
    void remove(const std::string& relative) { m_removed.insert(relative); }

    /// What was written replaces its namesake, whose mode and owner it takes, and `last` does so last. All else
    /// stays, and is not copied where the file system has hard links.
    void commit(const std::string& last, const Progress& progress);

private:
    [[nodiscard]] bool changesBelow(const std::string& relative) const;
    void keepTheRest(const Progress& progress) const;
    /// False if the file system cannot.
    [[nodiscard]] bool exchange();
    void moveFiles(const std::vector<std::string>& written, const std::string& last) const;
    void removeEmptyFolders(const std::filesystem::path& root) const;

    std::filesystem::path m_target;
    Method m_method;
    std::filesystem::path m_path;
    std::set<std::string> m_removed;
};
} // namespace graft
