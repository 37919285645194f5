#include "model/formats/save.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/companions.h"
#include "model/formats/container_writer.h"
#include "model/formats/events.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/meta_file.h"
#include "model/formats/saved_model_folder.h"
#include "model/formats/tfjs_writer.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "model/proto/messages.h"
#include "model/state/derive.h"

#include <filesystem>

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
    std::error_code failure;
    const std::filesystem::path origin = std::filesystem::absolute(model.origin.path, failure);
    const bool isFolder =
        statusOf(path).isFolder() &&
        (model.origin.format.container == Container::Tfjs
             ? std::filesystem::path(graphFileAt(path)).filename() == origin.filename()
             : model.origin.format.container == Container::SavedModel && namesSavedModelFile(model.origin.path));
    const std::filesystem::path target = std::filesystem::canonical(path, failure);
    return !failure && target == canonical(isFolder ? origin.parent_path() : origin, failure);
}

/// Whether the path is where a SavedModel on disk has its graph, or would have it in the other encoding.
bool isGraphOfSavedModel(const std::string& path)
{
    return namesSavedModelFile(path) && isSavedModelFolder(std::filesystem::path(path).parent_path());
}

/// A SavedModel's file may lie about under another name, and is then saved in place like any file.
bool isLoneSavedModelFile(const Model& model, const std::string& path)
{
    return isOriginOf(model, path) && model.origin.format.container == Container::SavedModel &&
           statusOf(path).isFile() && !namesSavedModelFile(path);
}

void requireOverwritable(const Model& model, const std::string& path, FileFormat format)
{
    const std::string start = startOfFile(path, 1 << 18);
    if (format.container == Container::Events || startsWithRecord(start) ||
        (isOriginOf(model, path) && model.origin.format.container == Container::Events))
        throw Error("an events file is never written (save as .pb or .meta)");
    if (startsLikeArchive(start))
        throw Error("an archive is never overwritten (save under another name)");
}

void writeModel(const Model& model, const std::string& path, FileFormat format, AfterSaving after,
                const Progress& progress)
{
    requireOverwritable(model, path, format);
    const bool isLoneFile = format.container == Container::SavedModel && isLoneSavedModelFile(model, path);
    if (isLoneFile && model.values && model.values->hasEdits())
        throw Error("values were edited, and this file alone cannot hold them (save as a folder)");
    if (format.container == Container::SavedModel && !isLoneFile)
        writeSavedModelFolder(model, path, format, after, progress);
    else if (format.container == Container::Tfjs)
        writeTfjs(model, path, progress);
    else if (format.container == Container::MetaGraph)
        writeMetaFile(model, path, format, after, progress);
    else
        writeMessage(path, *messageOf(model, format.container), format.encoding, format.gzipped, progress);
}

/// Runs the action, and turns every failure into a FileError that names the path.
template <typename Action>
auto namingTarget(const std::string& path, const Action& action)
{
    const std::string head = cat("cannot write ", path, ": ");
    try {
        return action();
    } catch (const std::filesystem::filesystem_error& error) {
        throw FileError(cat(head, error.code().message(), " (", error.path1().string(), ')'));
    } catch (const Error& error) {
        throw FileError(cat(std::string_view(error.what()).starts_with(head) ? "" : head, error.what()));
    }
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
        const std::string suffix = name.section('/', -1).section('.', 1).section('.', -1).toLower().toStdString();
        container = containerOfSuffix(suffix, format.gzipped);
        const bool namesText = container && !suffix.empty() && suffix == formatEntry(*container).textSuffix;
        format.encoding = namesText ? Encoding::Text : Encoding::Binary;
        if ((!container && statusOf(path).isFolder()) || isGraphOfSavedModel(path))
            container = Container::SavedModel;
    }
    if (!container && !choice.container)
        throw UsageError(
            cat("cannot tell a format from the name ", path, " (end it in ", writableSuffixes(), ", or use --as)"));
    format.container = choice.container ? *choice.container : *container;
    format.encoding = choice.encoding.value_or(format.encoding);
    // No loader unpacks a file in a SavedModel folder.
    format.gzipped = format.gzipped && (isOrigin || format.container != Container::SavedModel);
    if (format.container == Container::Tfjs && (format.gzipped || format.encoding == Encoding::Text))
        throw UsageError("a TensorFlow.js model is written in one way, neither as protobuf's text nor gzipped");
    return format;
}

std::vector<std::string> saveWarnings(const Model& edited, const std::string& path, FileFormat format)
{
    const DerivedModel derived = deriveForSaving(edited, format.container);
    const Model& model = derived.model;
    std::vector<std::string> warnings;
    const bool isOrigin = isOriginOf(model, path);
    if (format.container == Container::SavedModel && !isLoneSavedModelFile(model, path))
        warnings = namingTarget(path, [&] { return savedModelFolderWarnings(model, path); });
    const bool staysWhatItWas = isOrigin && format.container == model.origin.format.container;
    if (format.container != Container::SavedModel && isGraphOfSavedModel(path) && !staysWhatItWas)
        warnings.push_back(
            cat("With a ", describeFormat(format), " as ", path, ", its folder is no SavedModel any more."));
    if (const std::string prefix = prefixBesideMetaFile(path);
        format.container == Container::MetaGraph && (model.values || !isOrigin) && holdsOtherCheckpoint(model, prefix))
        warnings.push_back(cat("Another model's checkpoint stays at ", prefix, ", so ", path, " restores its values",
                               model.values ? ", and this model's are not saved." : "."));
    if (format.container != Container::GraphDef && format.container != Container::Tfjs && model.values &&
        !model.values->fault().empty())
        warnings.push_back(cat("The checkpoint was incomplete when it was opened: ", model.values->fault(), '.'));
    warnings.insert(warnings.end(), derived.warnings.begin(), derived.warnings.end());
    return warnings;
}

void saveModel(const Model& edited, const std::string& path, FileFormat format, const Progress& progress)
{
    const Model model = deriveForSaving(edited, format.container).model;
    namingTarget(path, [&] { writeModel(model, path, format, AfterSaving::ReadFromThere, progress); });
}

void saveCopy(const Model& edited, const std::string& path, FileFormat format, const Progress& progress)
{
    const Model model = deriveForSaving(edited, format.container).model;
    namingTarget(path, [&] { writeModel(model, path, format, AfterSaving::ReadAsBefore, progress); });
}
} // namespace graft
