#include "app/windows/journal_base.h"

#include "model/base/text.h"
#include "model/formats/graph_def_format.h"
#include "model/formats/load.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/save_plan.h"
#include "model/platform/files.h"

#include <QJsonDocument>

#include <filesystem>

namespace graft {
namespace {
constexpr auto baseFolderName = "base.files";
constexpr auto baseStateName = "base.json";

bool linkOrCopyFile(const QString& source, const QString& target)
{
    QDir().mkpath(QFileInfo(target).absolutePath());
    std::error_code unlinkable;
    std::filesystem::create_hard_link(QFileInfo(source).canonicalFilePath().toStdString(), target.toStdString(),
                                      unlinkable);
    return !unlinkable || QFile::copy(source, target);
}

bool linkCompanionsInto(const QDir& folder, const std::string& path)
{
    const QDir home = QFileInfo(toQt(graphFileAt(path))).absoluteDir();
    return std::ranges::all_of(sortedCompanionFilesOf(path), [&](const QString& file) {
        return linkOrCopyFile(file, folder.filePath(home.relativeFilePath(file)));
    });
}

void makeEmptyFolder(QDir folder)
{
    folder.removeRecursively();
    folder.mkpath(folder.absolutePath());
}

/// Nothing if the source has changed, or cannot be copied.
std::optional<FileState> baseFromFiles(const QDir& folder, const FileState& source)
{
    makeEmptyFolder(folder);
    const QFileInfo graph(toQt(graphFileAt(source.path)));
    // The graph is not linked, because many programs overwrite such a file in place.
    const QString copy = folder.filePath(graph.fileName());
    if (source.isUnchanged() && QFile::copy(graph.filePath(), copy) && linkCompanionsInto(folder, source.path) &&
        source.isUnchanged())
        return FileState{copy.toStdString(), source.format, {}};
    return std::nullopt;
}

FileState baseFromMemory(const QDir& folder, const FileState& source, const Model& opened, const Progress& progress)
{
    makeEmptyFolder(folder);
    const Format* own = opened.origin.format.type;
    const bool isFolder = !own->namesInFolder.empty();
    const FileFormat format{isFolder ? own : opened.meta ? &metaGraphFormat() : &graphDefFormat()};
    const std::string path =
        (isFolder ? folder.path() : folder.filePath(QFileInfo(toQt(source.path)).fileName())).toStdString();
    planSave(opened, path, format, progress).writeCopy(path, progress);
    if (isFolder)
        return {graphFileAt(path), format, {}};
    // Without its checkpoint, a step that needs one fails on replay, which is better than taking other weights.
    if (source.hasSameCompanions())
        linkCompanionsInto(folder, source.path);
    return {path, format, {}};
}
} // namespace

void keepBase(const QDir& journal, const FileState& source, const Model& opened, const Progress& progress)
{
    if (const std::optional<FileState> known = findBase(journal); known && known->isUnchanged())
        return;
    // The state is written last, so that a base which a crash left half made does not count.
    QFile::remove(journal.filePath(baseStateName));
    const QDir folder(journal.filePath(baseFolderName));
    const std::optional<FileState> copied = baseFromFiles(folder, source);
    FileState base = copied ? *copied : baseFromMemory(folder, source, opened, progress);
    base.stamp = FileStamp::of(base.path);
    if (!journal.exists(journalBaseName))
        linkOrCopyFile(toQt(base.path), journal.filePath(journalBaseName));
    base.path = journal.relativeFilePath(toQt(base.path)).toStdString();
    writeFile(journal.filePath(baseStateName).toStdString(), QJsonDocument(fileStateJson(base)).toJson().toStdString());
}

std::optional<FileState> findBase(const QDir& journal)
{
    QFile file(journal.filePath(baseStateName));
    if (!file.open(QIODevice::ReadOnly))
        return std::nullopt;
    FileState base = fileStateFrom(QJsonDocument::fromJson(file.readAll()).object());
    base.path = journal.filePath(toQt(base.path)).toStdString();
    return base;
}
} // namespace graft
