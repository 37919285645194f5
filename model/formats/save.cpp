#include "model/formats/save.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/companions.h"
#include "model/formats/container_writer.h"
#include "model/formats/events.h"
#include "model/formats/format_table.h"
#include "model/formats/saved_model_folder.h"
#include "model/proto/messages.h"

#include <QFile>
#include <QFileInfo>

namespace graft {
namespace {
std::optional<Container> containerOfSuffix(const std::string& suffix, bool gzipped)
{
    for (const FormatEntry& entry : formatTable())
        if (suffix.empty() ? entry.isFolder && !gzipped
                           : suffix == entry.textSuffix || std::ranges::count(entry.suffixes, suffix) > 0)
            return entry.container;
    return std::nullopt;
}

/// Whether the path is the file that the model came from or, for a SavedModel, its folder.
bool isOriginOf(const Model& model, const std::string& path)
{
    const QFileInfo target(toQt(path));
    const QFileInfo origin(toQt(model.origin.path));
    const bool isFolder = model.origin.format.container == Container::SavedModel && target.isDir() &&
                          namesSavedModelFile(model.origin.path);
    return target.exists() && !model.origin.path.empty() &&
           target.canonicalFilePath() == (isFolder ? QFileInfo(origin.absolutePath()) : origin).canonicalFilePath();
}

bool isEventsFile(const std::string& path)
{
    QFile file(toQt(path));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) && startsWithRecord(file.read(12).toStdString());
}
} // namespace

FileFormat formatFor(const Model& model, const std::string& path, FormatChoice choice)
{
    FileFormat format = model.origin.format;
    std::optional<Container> container = format.container;
    const bool isOrigin = isOriginOf(model, path);
    if (!isOrigin) {
        QString name = toQt(path);
        format.gzipped = name.endsWith(".gz");
        name.chop(format.gzipped ? 3 : 0);
        const std::string suffix = QFileInfo(name).suffix().toLower().toStdString();
        container = containerOfSuffix(suffix, format.gzipped);
        const bool namesText = container && !suffix.empty() && suffix == formatEntry(*container).textSuffix;
        format.encoding = namesText ? Encoding::Text : Encoding::Binary;
        if (!container && QFileInfo(toQt(path)).isDir())
            container = Container::SavedModel;
    }
    if (!container && !choice.container)
        throw UsageError(
            cat("cannot tell a format from the name ", path, " (end it in ", writableSuffixes(), ", or use --as)"));
    format.container = choice.container ? *choice.container : *container;
    format.encoding = choice.encoding.value_or(format.encoding);
    // No loader unpacks a file in a SavedModel folder.
    format.gzipped = format.gzipped && (isOrigin || format.container != Container::SavedModel);
    return format;
}

std::vector<std::string> saveWarnings(const Model& model, const std::string& path, FileFormat format)
{
    std::vector<std::string> warnings;
    if (format.container == Container::SavedModel && !isOriginOf(model, path) &&
        !checkpointSuffixesAt(cat(path, '/', prefixInFolder)).empty())
        warnings.push_back(
            cat("The variables of the model in ", path, model.values ? " are replaced." : " are deleted."));
    if (format.container != Container::GraphDef && model.values && !model.values->fault().empty())
        warnings.push_back(cat("The checkpoint was incomplete when it was opened: ", model.values->fault(), '.'));
    return warnings;
}

void saveModel(const Model& model, const std::string& path, FileFormat format, const Progress& progress)
{
    const bool isOrigin = isOriginOf(model, path);
    if (format.container == Container::Events || isEventsFile(path) ||
        (isOrigin && model.origin.format.container == Container::Events))
        throw FileError(cat("cannot write ", path, ": an events file is never written (save as .pb or .meta)"));
    // A SavedModel's file may lie about under another name, and is then saved in place like any file.
    const bool isLoneFile = isOrigin && model.origin.format.container == Container::SavedModel &&
                            QFileInfo(toQt(path)).isFile() && !namesSavedModelFile(path);
    if (format.container == Container::SavedModel && !isLoneFile)
        writeSavedModelFolder(model, path, format, progress);
    else
        writeMessage(path, *messageOf(model, format.container), format.encoding, format.gzipped, progress);
}
} // namespace graft
