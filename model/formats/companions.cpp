#include "model/formats/companions.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/checkpoint_files.h"
#include "model/platform/new_file.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"

#include <algorithm>
#include <filesystem>

namespace graft {
namespace {

constexpr std::size_t mostForeignEntries = 2000;

struct FolderListing {
    std::vector<std::string> files;
    std::vector<std::string> emptyFolders;
    std::vector<std::string> withheld;
};

using PathTest = std::function<bool(const std::string&)>;

/// A link to a folder that holds it would be followed for ever.
bool leadsBackUp(const std::filesystem::path& root, std::filesystem::path relative, const FileStatus& folder)
{
    while (!relative.empty()) {
        relative = relative.parent_path();
        if (statusOf(root / relative / ".").isSameFile(folder))
            return true;
    }
    return false;
}

/// All that is at or below these paths, following links, as far as it is admitted. Nothing if that is more than `most`
/// entries.
std::optional<FolderListing> listBelow(const std::filesystem::path& root, std::vector<std::string> paths,
                                       std::size_t most, const PathTest& admits, const Progress& progress)
{
    FolderListing listing;
    for (std::size_t at = 0; at < paths.size(); ++at) {
        progress.throwIfCancelled();
        if (paths.size() > most)
            return std::nullopt;
        const std::string path = paths[at];
        const FileStatus status = statusOf(root / path);
        std::error_code ignored;
        const bool isBrokenLink = !status.exists() && is_symlink(root / path, ignored);
        if (status.exists() && !admits(path)) {
            listing.withheld.push_back(path);
            continue;
        }
        // A broken link is listed, so that failing to hold it is reported.
        if (status.isFile() || isBrokenLink)
            listing.files.push_back(path);
        if (!status.isFolder() || leadsBackUp(root, path, status))
            continue;
        const std::vector<std::string> names = namesIn(root / path, most);
        if (names.empty())
            listing.emptyFolders.push_back(path);
        for (const std::string& name : names)
            paths.push_back(cat(path, '/', name));
    }
    return listing;
}

void holdListed(const std::filesystem::path& root, const FolderListing& listing, FolderFiles& files,
                const Progress& progress)
{
    std::int64_t room = 16 * HeldFile::mostBytesInMemory;
    for (const std::string& path : listing.files) {
        progress.throwIfCancelled();
        if (folderRoleOf(path) == FolderRole::Checkpoint)
            continue;
        try {
            const HeldFilePtr file = HeldFile::open(root / path, std::min(room, HeldFile::mostBytesInMemory));
            room -= file->isInMemory() ? file->size() : 0;
            files.byPath[path] = file;
            files.openedPaths.insert(path);
        } catch (const FileError& error) {
            files.notHeld.emplace_back(error.what());
        }
    }
    std::ranges::copy_if(listing.withheld, std::back_inserter(files.withheld),
                         [](const std::string& path) { return folderRoleOf(path) != FolderRole::Checkpoint; });
    files.emptyFolders.insert(listing.emptyFolders.begin(), listing.emptyFolders.end());
}
} // namespace

std::string prefixBesideMetaFile(const std::string& path)
{
    std::filesystem::path prefix = path;
    if (prefix.extension() == ".gz")
        prefix.replace_extension();
    return prefix.replace_extension();
}

FolderRole folderRoleOf(std::string_view relativePath)
{
    if (std::ranges::count(graphFileNames, relativePath) > 0)
        return FolderRole::Graph;
    if (relativePath == prefixInFolder ||
        (relativePath.starts_with(prefixInFolder) && isCheckpointSuffix(relativePath.substr(prefixInFolder.size()))))
        return FolderRole::Checkpoint;
    const std::string_view top = relativePath.substr(0, relativePath.find('/'));
    return std::ranges::count(companionNames, top) > 0 ? FolderRole::Companion : FolderRole::Foreign;
}

std::set<std::string> assetPathsOf(const Model& model)
{
    std::vector<tf::AssetFileDef> assets = assetsOf(model);
    if (model.origin.savedModel)
        for (const tf::MetaGraphDef& other : model.origin.savedModel->meta_graphs())
            std::ranges::move(assetsOf(other), std::back_inserter(assets));
    std::set<std::string> paths;
    for (const tf::AssetFileDef& asset : assets)
        paths.insert(std::filesystem::path("assets/" + asset.filename()).lexically_normal());
    return paths;
}

std::set<std::string> ownPathsOf(const Model& model)
{
    std::set<std::string> paths = assetPathsOf(model);
    paths.insert({std::string(prefixInFolder), "keras_metadata.pb"});
    return paths;
}

bool isAtOrBelowAny(std::string_view path, const std::set<std::string>& paths)
{
    for (std::size_t end = path.size(); end != std::string_view::npos && end > 0; end = path.rfind('/', end - 1))
        if (paths.contains(std::string(path.substr(0, end))))
            return true;
    return false;
}

bool mayGoAlong(const std::filesystem::path& path, const std::filesystem::path& realPath)
{
    // That includes `..`.
    const auto isHidden = [](const std::filesystem::path& part) { return part.native().starts_with('.'); };
    return !realPath.empty() && std::ranges::none_of(path, isHidden) && std::ranges::none_of(realPath, isHidden);
}

std::shared_ptr<const FolderFiles> holdFolderFiles(const Model& model, const Progress& progress)
{
    const std::string& graphFile = model.origin.path;
    const std::filesystem::path root = std::filesystem::path(graphFile).parent_path();
    std::error_code unreachable;
    const std::filesystem::path realRoot = canonical(root / ".", unreachable);
    const std::set<std::string> own = ownPathsOf(model);
    const auto admits = [&](const std::string& path) {
        const auto below = own.lower_bound(path + '/');
        return isAtOrBelowAny(path, own) || (below != own.end() && below->starts_with(path + '/')) ||
               mayGoAlong(path, canonical(root / path, unreachable).lexically_relative(realRoot));
    };
    const auto files = std::make_shared<FolderFiles>();
    holdListed(root, *listBelow(root, {companionNames.begin(), companionNames.end()}, SIZE_MAX, admits, progress),
               *files, progress);
    if (folderRoleOf(std::filesystem::path(graphFile).filename().string()) != FolderRole::Graph)
        return files;
    std::vector<std::string> names = namesIn(root, 2 * mostForeignEntries);
    std::erase_if(names, [](const std::string& name) {
        return folderRoleOf(name) != FolderRole::Foreign || isTemporaryName(name);
    });
    if (const auto foreign = listBelow(root, std::move(names), mostForeignEntries, admits, progress))
        holdListed(root, *foreign, *files, progress);
    else
        files->notHeld.push_back(
            cat("the folder holds over ", withCommas(mostForeignEntries), " files that are no part of a SavedModel"));
    return files;
}

std::set<std::string> companionPathsIn(const std::string& folder, const Progress& progress)
{
    const FolderListing listing = *listBelow(
        folder, {companionNames.begin(), companionNames.end()}, SIZE_MAX, [](const std::string&) { return true; },
        progress);
    std::set<std::string> paths;
    for (const std::vector<std::string>* found : {&listing.files, &listing.emptyFolders})
        for (const std::string& each : *found)
            for (std::filesystem::path path = each; folderRoleOf(path.string()) == FolderRole::Companion;
                 path = path.parent_path())
                paths.insert(path);
    return paths;
}
} // namespace graft
