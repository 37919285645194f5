#pragma once
#include <QStringList>

#include <string>

namespace graft {
/// Tells whether a model on disk has changed, without reading it.
struct FileStamp {
    /// Of the file that holds the graph. Negative if there is no such file.
    qint64 size = -1;
    qint64 modified = 0;
    /// A digest of the names, sizes and times of its companion files. Empty if it has none.
    QString companions = {};

    [[nodiscard]] static FileStamp of(const std::string& path);

    [[nodiscard]] bool exists() const { return size >= 0; }

    bool operator==(const FileStamp&) const = default;
};

/// Its companion files, by their absolute paths.
[[nodiscard]] QStringList sortedCompanionFilesOf(const std::string& path);

/// Whether the path names one of the samples inside the program.
[[nodiscard]] bool isSample(const std::string& path);
} // namespace graft
