#pragma once
#include "model/platform/file_descriptor.h"

#include <cstdint>

namespace graft {
/// A file that did not exist, written from start to end. Failures are a FileError that names `shownAs`.
class NewFile {
public:
    NewFile(const std::string& path, std::string shownAs, unsigned mode = 0666);

    void write(std::string_view bytes);
    /// Returns once all of it is on the disk.
    void finish();

private:
    [[noreturn]] void fail() const;

    std::string m_shownAs;
    FileDescriptor m_file;
    std::int64_t m_unsent = 0;
};

/// Returns once a file, or the names in a folder, are on the disk. Throws WriteError.
void flushToDisk(const std::string& path);

/// A free hidden name in `folder` for what will become `name`.
[[nodiscard]] std::string temporaryPath(const std::string& folder, const std::string& name);
[[nodiscard]] bool isTemporaryName(std::string_view name);
} // namespace graft
