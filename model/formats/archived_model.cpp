#include "model/formats/archived_model.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/companions.h"
#include "model/formats/saved_model_folder.h"

#include <algorithm>

namespace graft {
std::string graphMemberOf(const ArchiveMembers& members)
{
    // The greatest wins. Of two numbers the longer is the higher, and binary wins over text as it does in a folder.
    std::optional<std::tuple<bool, std::int64_t, std::size_t, std::string, bool, std::string>> best;
    for (const auto& [path, file] : members) {
        const std::string name = path.substr(path.rfind('/') + 1);
        const bool isSavedModel = namesSavedModelFile(path);
        // macOS packs a file's attributes as ._NAME.
        if (!isSavedModel && (!name.ends_with(".meta") || name.starts_with("._")))
            continue;
        const std::string stem = path.substr(0, path.rfind('.'));
        best = std::max<decltype(best)>(best, std::tuple(isSavedModel, -std::ranges::count(path, '/'), stem.size(),
                                                         stem, name.ends_with(".pb"), path));
    }
    if (!best)
        throw Error(
            "the archive holds no SavedModel and no .meta file (a .keras or PyTorch file is such a zip archive)");
    return std::get<5>(*best);
}

void takeCompanions(Model& model, const ArchiveMembers& members, const std::string& graphMember)
{
    const bool isFolder = namesSavedModelFile(graphMember);
    const std::string root = graphMember.substr(0, graphMember.rfind('/') + 1);
    const std::string prefix = isFolder ? cat(root, prefixInFolder) : prefixBesideMetaFile(graphMember);
    CheckpointFiles checkpoint{cat(model.origin.path, '/', prefix)};
    const auto files = std::make_shared<FolderFiles>();
    for (const auto& [path, file] : members) {
        if (path.starts_with(prefix) && isCheckpointSuffix(std::string_view(path).substr(prefix.size())))
            checkpoint.bySuffix[path.substr(prefix.size())] = file;
        else if (isFolder && path.starts_with(root) && folderRoleOf(path.substr(root.size())) != FolderRole::Graph)
            files->byPath[*files->openedPaths.insert(path.substr(root.size())).first] = file;
    }
    model.values = StoredValues::open(std::move(checkpoint));
    model.files = files;
}

std::string graphMemberFor(const Model& model)
{
    return model.origin.format.container == Container::SavedModel ? "saved_model.pb" : "model.meta";
}

ArchiveMembers companionMembers(const Model& model)
{
    ArchiveMembers members;
    const std::string graph = graphMemberFor(model);
    const std::string prefix = namesSavedModelFile(graph) ? std::string(prefixInFolder) : prefixBesideMetaFile(graph);
    if (model.values && model.values->openedFiles())
        for (const auto& [suffix, file] : model.values->openedFiles()->bySuffix)
            members[prefix + suffix] = file;
    if (model.files)
        for (const auto& [path, file] : model.files->byPath)
            if (folderRoleOf(path) == FolderRole::Companion)
                members[path] = file;
    return members;
}
} // namespace graft
