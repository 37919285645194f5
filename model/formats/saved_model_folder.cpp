#include "model/formats/saved_model_folder.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_writer.h"
#include "model/formats/companions.h"
#include "model/formats/target_checkpoint.h"
#include "model/formats/warm_up.h"
#include "model/platform/new_file.h"
#include "model/platform/staged_folder.h"
#include "model/proto/messages.h"
#include "model/state/bindings.h"

#include <algorithm>

namespace graft {
namespace {
using Path = std::filesystem::path;

Path folderNamedBy(const std::string& path)
{
    Path folder = absolute(Path(path));
    folder = weakly_canonical(namesSavedModelFile(path) ? folder.parent_path() : folder);
    return folder.has_filename() ? folder : folder.parent_path();
}

/// Empty unless the model was opened from a SavedModel's folder.
Path originFolderOf(const Model& model)
{
    const bool isFolder = model.origin.capabilities.isServable && namesSavedModelFile(model.origin.path);
    return isFolder ? folderNamedBy(model.origin.path) : Path();
}

void requireReplaceable(const Path& folder)
{
    if (!exists(folder))
        return;
    if (!is_directory(folder))
        throw Error("it is a file, and a SavedModel is a folder");
    // A new volume has lost+found, and a save that was killed leaves its hidden folder.
    const auto isNobodys = [](const std::string& name) { return name == "lost+found" || isTemporaryName(name); };
    if (!isSavedModelFolder(folder) && !std::ranges::all_of(namesIn(folder, 100), isNobodys))
        throw Error("the folder is not a SavedModel, so it is not replaced (choose a new or an empty folder)");
    if (!isWritable(folder))
        throw Error("the folder is read-only");
}

/// Which of a model's files go to a folder.
struct FilesToSave {
    bool isInPlace = false;
    std::map<std::string, HeldFilePtr> byPath = {};
    /// Somebody else's files that have changed since they were opened. They are not worth a refusal.
    std::vector<std::string> changed = {};
};

bool wasSavedTo(const Model& model, const Path& folder)
{
    if (!model.files)
        return false;
    const std::scoped_lock lock(model.files->savedTo->mutex);
    return model.files->savedTo->folders.contains(folder);
}

FilesToSave filesToSave(const Model& model, const Path& folder)
{
    const Path origin = originFolderOf(model);
    FilesToSave files{(origin == folder || wasSavedTo(model, folder)) && isSavedModelFolder(folder)};
    if (!model.files)
        return files;
    const std::string targetInOrigin = folder.lexically_relative(origin).string() + '/';
    for (const auto& [path, file] : model.files->byPath) {
        if (!staysInsideFolder(path))
            throw Error(cat("the model's file ", path, " would lie outside its folder"));
        const FolderRole role = folderRoleOf(path);
        // In place, a README stays as its owner has it by now.
        const bool isOwners = role == FolderRole::Foreign && files.isInPlace && model.files->openedPaths.contains(path);
        if (role == FolderRole::Graph || role == FolderRole::Checkpoint || isOwners || path.starts_with(targetInOrigin))
            continue;
        if (role == FolderRole::Foreign && !file->isUnchanged())
            files.changed.push_back(path);
        else
            files.byPath[path] = file;
    }
    return files;
}

void stageFiles(const Model& model, const Path& folder, const FilesToSave& files, StagedFolder& staged,
                const Progress& progress)
{
    for (const auto& [path, file] : files.byPath) {
        if (file->isAt(folder / path))
            continue;
        NewFile copy(staged.pathFor(path), path, file->mode() | 0600);
        file->readPieces(0, file->size(), [&](std::string_view piece) {
            progress.throwIfCancelled();
            copy.write(piece);
        });
        file->requireUnchanged();
        copy.finish();
    }
    if (!files.isInPlace || !model.files || holdsOtherCheckpoint(model, folder / prefixInFolder))
        for (const std::string& path : companionPathsIn(folder, progress))
            if (!files.byPath.contains(path) && !(model.files && model.files->emptyFolders.contains(path)))
                staged.remove(path);
    if (!model.files)
        return;
    for (const std::string& path : model.files->openedPaths)
        if (!model.files->byPath.contains(path) && (files.isInPlace || folderRoleOf(path) != FolderRole::Foreign))
            staged.remove(path);
    for (const std::string& path : model.files->emptyFolders)
        if (!files.isInPlace && !exists(folder / path) && originFolderOf(model) / path != folder)
            create_directories(staged.pathFor(path));
}

void stageCheckpoint(const BundleWriter& writer, const Path& folder, StagedFolder& staged, const Progress& progress)
{
    const std::string prefix = folder / prefixInFolder;
    if (writer.isAt(prefix, progress))
        return;
    for (const std::string& suffix : checkpointSuffixesAt(prefix))
        staged.remove(cat(prefixInFolder, suffix));
    if (writer.suffixes().empty())
        staged.remove(Path(prefixInFolder).parent_path());
    else
        writer.write(staged.pathFor(std::string(prefixInFolder)), progress);
}

void dropUnreadAssets(Saving& saving, FolderFiles& files)
{
    const std::set<std::string> before = assetPathsOf(saving.model.origin.opened->model());
    const std::set<std::string> now = assetPathsOf(saving.model);
    Words dropped;
    for (const auto& [path, file] : saving.model.files->byPath)
        if (isAtOrBelowAny(path, before) && !isAtOrBelowAny(path, now))
            files.byPath.erase(dropped.emplace_back(path));
    if (!dropped.empty())
        saving.warnings.push_back(
            {"These assets are left out, because nothing reads them any more: " + listSome(dropped, 20)});
}

void dropStaleWarmUpRequests(Saving& saving, FolderFiles& files)
{
    const auto file = files.byPath.find(warmUpFile);
    const std::optional<std::string> fitting =
        file == files.byPath.end()
            ? std::nullopt
            : fittingWarmUpRequests(*file->second, saving.model.origin.opened->model(), saving.model);
    if (!fitting)
        return;
    saving.warnings.push_back({cat(fitting->empty() ? "The" : "Some", " requests in ", warmUpFile,
                                   " are left out, because they no longer fit a signature")});
    if (fitting->empty())
        files.byPath.erase(file);
    else
        file->second = std::make_shared<const HeldFile>(*fitting, warmUpFile);
}

/// A copy is often made to be published, so its user learns what else is in it.
void nameOtherFiles(Saving& saving, const FilesToSave& files)
{
    const std::set<std::string> own = ownPathsOf(saving.model);
    Words others;
    for (const auto& [path, file] : files.byPath)
        if (!isAtOrBelowAny(path, own))
            others.push_back(path);
    if (!others.empty())
        saving.notes.push_back({"These other files of the model's folder go along: " + listSome(others, 20)});
    const FolderFiles& held = *saving.model.files;
    if (!held.withheld.empty())
        saving.notes.push_back(
            {"These stay behind, because they are hidden or lead out of the folder: " + listSome(held.withheld, 20)});
    if (!held.notHeld.empty())
        saving.warnings.push_back({"Not every file of the model's folder goes along: " + listSome(held.notHeld, 3)});
}

/// As far as it can: the save has succeeded, and the old hold may well last.
void adoptFiles(const FilesToSave& files, const Path& folder)
{
    for (const auto& [path, file] : files.byPath) {
        try {
            if (!file->isInMemory())
                file->moveTo(*HeldFile::open(folder / path, -1));
        } catch (const FileError&) {
            continue;
        }
    }
}
} // namespace

bool namesSavedModelFile(const std::string& path)
{
    const Path name = Path(path).filename();
    return name == "saved_model.pb" || name == "saved_model.pbtxt";
}

bool isSavedModelFolder(const std::string& folder)
{
    return std::ranges::any_of(graphFileNames, [&](std::string_view name) {
        return name.starts_with("saved") && statusOf(Path(folder) / name).exists();
    });
}

void writeSavedModelFolder(const Saving& saving, const google::protobuf::Message& message, AfterSaving after,
                           const Progress& progress)
{
    const Model& model = saving.model;
    const FileFormat format = saving.format;
    const Path folder = folderNamedBy(saving.path);
    requireReplaceable(folder);
    const std::string graphFile = format.encoding == Encoding::Text ? "saved_model.pbtxt" : "saved_model.pb";
    if (statusOf(folder / graphFile).kind == FileStatus::Kind::Special)
        throw Error(cat("its ", graphFile, " is a pipe or a device, which is never replaced"));
    const FilesToSave files = filesToSave(model, folder);
    const StoredValues none;
    const BundleWriter writer(model.values ? *model.values : none);

    StagedFolder staged(folder, StagedFolder::Method::Exchange);
    writeMessage(staged.pathFor(graphFile), message, format.encoding, format.gzipped, progress);
    for (const char* name : graphFileNames) {
        staged.remove(name);
        if (namesSavedModelFile(name))
            inheritAccess(staged.pathFor(graphFile), statusOf(folder / name));
    }
    stageFiles(model, folder, files, staged, progress);
    stageCheckpoint(writer, folder, staged, progress);
    staged.commit(graphFile, progress);
    if (after == AfterSaving::ReadAsBefore)
        return;
    writer.adopt(folder / prefixInFolder);
    adoptFiles(files, folder);
    if (model.files) {
        const std::scoped_lock lock(model.files->savedTo->mutex);
        model.files->savedTo->folders.insert(folder);
    }
}

void planSavedModelFolder(Saving& saving)
{
    Model& model = saving.model;
    const Path folder = folderNamedBy(saving.path);
    requireReplaceable(folder);
    if (model.files && model.origin.opened) {
        const auto fresh = std::make_shared<FolderFiles>(*model.files);
        dropUnreadAssets(saving, *fresh);
        dropStaleWarmUpRequests(saving, *fresh);
        model.files = fresh;
    }
    planCheckpoint(saving, folder / prefixInFolder);
    if (holdsOtherCheckpoint(model, folder / prefixInFolder))
        saving.warnings.push_back(
            {.cause = cat("The folder ", saving.path, " holds another model's variables. Saving ",
                          holdsAnyValue(model.values.get()) ? "replaces them with this model's" : "deletes them"),
             .code = "replaces-values"});
    const FilesToSave files = filesToSave(model, folder);
    if (!files.changed.empty())
        saving.warnings.push_back(
            {"These files have changed since the model was opened, and do not go along: " + listSome(files.changed)});
    if (model.files && !files.isInPlace)
        nameOtherFiles(saving, files);
}
} // namespace graft
