#pragma once
#include "model/base/text.h"
#include "model/formats/load.h"

#include <QDateTime>
#include <QFileInfo>

namespace graft {

/// Tells whether a file has changed, without reading it.
struct FileStamp {
    /// Negative if there is no such file.
    qint64 size = -1;
    qint64 modified = 0;

    [[nodiscard]] static FileStamp of(const std::string& path)
    {
        const QFileInfo info(toQt(graphFileAt(path)));
        return info.exists() ? FileStamp{info.size(), info.lastModified().toMSecsSinceEpoch()} : FileStamp();
    }

    bool operator==(const FileStamp&) const = default;
};

/// Whether the path names one of the samples inside the program.
[[nodiscard]] inline bool isSample(const std::string& path)
{
    return path.starts_with(":/");
}
} // namespace graft
