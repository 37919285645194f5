#include "model/formats/saved_model_folder.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/container_writer.h"
#include "model/platform/staged_folder.h"
#include "model/proto/messages.h"
#include "model/state/variables.h"

#include <QFileInfo>

#include <algorithm>

namespace graft {
namespace {
using Path = std::filesystem::path;

/// These describe the graph, and so are stale once it is saved anew.
constexpr std::array graphFiles{"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb", "fingerprint.pb"};
/// These belong to the model, and go where it goes.
constexpr std::array companionFiles{"variables", "assets", "assets.extra", "debug", "keras_metadata.pb"};

template <typename Names>
bool isAmongFiles(const Names& names, const Path& name)
{
    return std::ranges::find(names, name.string()) != names.end();
}

void requireReplaceable(const Path& folder)
{
    if (!exists(folder))
        return;
    if (!is_directory(folder))
        throw Error("it is a file, and a SavedModel is a folder");
    const auto isThere = [&](std::string_view name) { return name.starts_with("saved") && exists(folder / name); };
    if (!is_empty(folder) && std::ranges::none_of(graphFiles, isThere))
        throw Error("the folder is not a SavedModel, so it is not replaced (choose a new or an empty folder)");
    if (!QFileInfo(toQt(folder.string())).isWritable())
        throw Error("the folder is read-only");
}

void copyCompanions(const Model& model, const Path& source, const StagedFolder& staged, const Progress& progress)
{
    if (!source.empty()) {
        for (const char* name : companionFiles)
            if (exists(source / name))
                staged.copy(source / name, name, progress);
    } else if (hasCheckpoint(model) &&
               std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); })) {
        const std::string prefix = checkpointPrefix(model);
        for (const std::string& suffix : checkpointSuffixesAt(prefix))
            staged.copy(prefix + suffix, "variables/variables" + suffix, progress);
    }
}

bool holdsWorkingDirectory(const Path& folder)
{
    std::error_code gone;
    const Path working = std::filesystem::current_path(gone);
    return !gone && std::ranges::mismatch(folder, working).in1 == folder.end();
}

void writeFolderAt(const Model& model, const Path& folder, FileFormat format, const Progress& progress)
{
    requireReplaceable(folder);
    const Path source = model.origin.format.container == Container::SavedModel
                            ? weakly_canonical(absolute(Path(model.origin.path)).parent_path())
                            : Path();
    if (!source.empty() && !exists(source))
        throw Error(cat("the folder ", source.string(), ", which holds the model's variables and assets, is gone"));
    const bool isInPlace = source == folder;
    const std::string graphFile = format.encoding == Encoding::Text ? "saved_model.pbtxt" : "saved_model.pb";
    const auto message = messageOf(model, Container::SavedModel);
    if (isInPlace && holdsWorkingDirectory(folder)) {
        // An exchange would leave the user's shell in a deleted folder. Loaders prefer the binary file, so either
        // writing it or removing it switches them over at once.
        writeMessage((folder / graphFile).string(), *message, format.encoding, format.gzipped, progress);
        for (const char* name : graphFiles)
            if (name != graphFile)
                remove(folder / name);
        return;
    }
    StagedFolder staged(folder);
    writeMessage((staged.path() / graphFile).string(), *message, format.encoding, format.gzipped, progress);
    if (!isInPlace)
        copyCompanions(model, source, staged, progress);
    if (exists(folder)) {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            const Path name = entry.path().filename();
            if (!isAmongFiles(graphFiles, name) && (isInPlace || !isAmongFiles(companionFiles, name)))
                staged.keep(name, progress);
        }
    }
    progress.throwIfCancelled();
    staged.commit();
}
} // namespace

bool namesSavedModelFile(const std::string& path)
{
    const Path name = Path(path).filename();
    return name == "saved_model.pb" || name == "saved_model.pbtxt";
}

void writeSavedModelFolder(const Model& model, const std::string& path, FileFormat format, const Progress& progress)
{
    try {
        Path folder = absolute(Path(path));
        folder = weakly_canonical(namesSavedModelFile(path) ? folder.parent_path() : folder);
        writeFolderAt(model, folder.has_filename() ? folder : folder.parent_path(), format, progress);
    } catch (const std::filesystem::filesystem_error& error) {
        throw FileError(cat("cannot write ", path, ": ", error.code().message(), " (", error.path1().string(), ')'));
    } catch (const Error& error) {
        throw FileError(cat("cannot write ", path, ": ", error.what()));
    }
}
} // namespace graft
