#include "model/formats/companions.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/checkpoint_files.h"
#include "model/platform/new_file.h"

#include <algorithm>
#include <filesystem>

namespace graft {
namespace {
constexpr std::array companionNames{"assets", "variables", "assets.extra", "debug", "keras_metadata.pb"};
constexpr std::size_t mostForeignEntries = 2000;

struct FolderListing {
    std::vector<std::string> files;
    std::vector<std::string> emptyFolders;
};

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

/// All that is at or below these paths, following links. Nothing if that is more than `most` entries.
std::optional<FolderListing> listBelow(const std::filesystem::path& root, std::vector<std::string> paths,
                                       std::size_t most, const Progress& progress)
{
    FolderListing listing;
    for (std::size_t at = 0; at < paths.size(); ++at) {
        progress.throwIfCancelled();
        if (paths.size() > most)
            return std::nullopt;
        const std::string path = paths[at];
        const FileStatus status = statusOf(root / path);
        // A broken link is listed, so that failing to hold it is reported.
        if (std::error_code ignored; status.isFile() || (!status.exists() && is_symlink(root / path, ignored)))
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

std::shared_ptr<const FolderFiles> holdFolderFiles(const std::string& graphFile, const Progress& progress)
{
    const std::filesystem::path root = std::filesystem::path(graphFile).parent_path();
    const auto files = std::make_shared<FolderFiles>();
    holdListed(root, *listBelow(root, {companionNames.begin(), companionNames.end()}, SIZE_MAX, progress), *files,
               progress);
    if (folderRoleOf(std::filesystem::path(graphFile).filename().string()) != FolderRole::Graph)
        return files;
    std::vector<std::string> names = namesIn(root, 2 * mostForeignEntries);
    std::erase_if(names, [](const std::string& name) {
        return folderRoleOf(name) != FolderRole::Foreign || isTemporaryName(name);
    });
    if (const auto foreign = listBelow(root, std::move(names), mostForeignEntries, progress))
        holdListed(root, *foreign, *files, progress);
    else
        files->notHeld.push_back(
            cat("the folder holds over ", withCommas(mostForeignEntries), " files that are no part of a SavedModel"));
    return files;
}

std::set<std::string> companionPathsIn(const std::string& folder, const Progress& progress)
{
    const FolderListing listing =
        *listBelow(folder, {companionNames.begin(), companionNames.end()}, SIZE_MAX, progress);
    std::set<std::string> paths;
    for (const std::vector<std::string>* found : {&listing.files, &listing.emptyFolders})
        for (const std::string& each : *found)
            for (std::filesystem::path path = each; folderRoleOf(path.string()) == FolderRole::Companion;
                 path = path.parent_path())
                paths.insert(path);
    return paths;
}
} // namespace graft
