#include "ui/document/file_stamp.h"

#include "model/base/text.h"
#include "model/formats/load.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>

namespace graft {
FileStamp FileStamp::of(const std::string& path)
{
    const QFileInfo graph(toQt(graphFileAt(path)));
    if (!graph.exists())
        return {};
    QByteArray listing;
    for (const QString& file : sortedCompanionFilesOf(path)) {
        const QFileInfo info(file);
        listing += cat(graph.absoluteDir().relativeFilePath(file).toStdString(), ' ', info.size(), ' ',
                       info.lastModified().toMSecsSinceEpoch(), '\n');
    }
    return {graph.size(), graph.lastModified().toMSecsSinceEpoch(),
            listing.isEmpty() ? QString() : QCryptographicHash::hash(listing, QCryptographicHash::Sha1).toHex()};
}

QStringList sortedCompanionFilesOf(const std::string& path)
{
    QStringList files;
    std::ranges::transform(companionFilesOf(QFileInfo(toQt(path)).absoluteFilePath().toStdString()),
                           std::back_inserter(files), toQt);
    files.sort();
    return files;
}

bool isSample(const std::string& path)
{
    return path.starts_with(":/");
}
} // namespace graft
