#pragma once
#include "model/base/progress.h"

#include <filesystem>

namespace graft {
/// A folder that is filled under a hidden name beside its target, and then takes the target's place in one step.
/// Unless that happens, it is removed and the target is as it was. Failures are `std::filesystem::filesystem_error`.
class StagedFolder {
public:
    explicit StagedFolder(std::filesystem::path target);
    ~StagedFolder();
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

    /// Copies a file or a folder to a relative path in this one. Links are followed, since they may be relative.
    void copy(const std::filesystem::path& source, const std::filesystem::path& name, const Progress& progress) const;
    /// Keeps an entry of the target as it is. Where the file system has hard links, no content is copied.
    void keep(const std::filesystem::path& name, const Progress& progress) const;
    void commit();

private:
    std::filesystem::path m_target;
    std::filesystem::path m_path;
};
} // namespace graft
