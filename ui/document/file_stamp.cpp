#include "ui/document/file_stamp.h"

#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/formats/saved_model_folder.h"
#include "model/formats/tfjs_reader.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDirIterator>
#include <QRegularExpression>

namespace graft {
FileStamp FileStamp::of(const std::string& path)
{
    const QFileInfo graph(toQt(graphFileAt(path)));
    if (!graph.exists())
        return {};
    QByteArray listing;
    for (const QString& file : companionFilesOf(path)) {
        const QFileInfo info(file);
        listing += cat(graph.absoluteDir().relativeFilePath(file).toStdString(), ' ', info.size(), ' ',
                       info.lastModified().toMSecsSinceEpoch(), '\n');
    }
    return {graph.size(), graph.lastModified().toMSecsSinceEpoch(),
            listing.isEmpty() ? QString() : QCryptographicHash::hash(listing, QCryptographicHash::Sha1).toHex()};
}

QStringList companionFilesOf(const std::string& path)
{
    const QFileInfo graph(toQt(graphFileAt(path)));
    const QDir folder = graph.absoluteDir();
    QStringList files;
    if (namesSavedModelFile(graph.fileName().toStdString())) {
        for (const char* part : {"variables", "assets", "assets.extra", "debug"})
            for (QDirIterator entry(folder.filePath(part), QDir::Files | QDir::Hidden,
                                    QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
                 entry.hasNext();)
                files += entry.next();
        if (const QString metadata = folder.filePath("keras_metadata.pb"); QFileInfo::exists(metadata))
            files += metadata;
    } else if (const auto meta = QRegularExpression(R"(^(.*)\.meta(\.gz)?$)").match(graph.fileName());
               meta.hasMatch()) {
        const QString prefix = meta.captured(1);
        for (const QString& name : folder.entryList(QDir::Files | QDir::Hidden))
            if (name == prefix + ".index" || name.startsWith(prefix + ".data-"))
                files += folder.filePath(name);
    } else {
        std::ranges::transform(shardPathsOf(graph.absoluteFilePath().toStdString()), std::back_inserter(files), toQt);
    }
    files.sort();
    return files;
}

bool isSample(const std::string& path)
{
    return path.starts_with(":/");
}
} // namespace graft
