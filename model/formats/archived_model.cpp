#include "model/formats/archived_model.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/companions.h"
#include "model/formats/look_alikes.h"
#include "model/formats/model_search.h"
#include "model/formats/saved_model_folder.h"

#include <algorithm>
#include <ranges>

namespace graft {
namespace {
std::vector<std::string> graphMembersOf(const Archive& archive)
{
    ArchiveMembers members = archive.files;
    for (const auto& [path, target] : archive.links)
        if (const HeldFilePtr file = archive.fileAt(path))
            members[path] = file;
    std::vector<std::string> graphs;
    for (const auto& [path, file] : members) {
        const std::string name = path.substr(path.rfind('/') + 1);
        // Binary wins over text, as it does in a folder. macOS packs a file's attributes as ._NAME.
        const bool hasBinary = name.ends_with(".pbtxt") && members.contains(path.substr(0, path.rfind("txt")));
        if (namesSavedModelFile(path) ? !hasBinary : name.ends_with(".meta") && !name.starts_with("._"))
            graphs.push_back(path);
    }
    // Of two numbers the longer is the higher.
    std::ranges::sort(graphs, std::greater(), [](const std::string& path) {
        const std::string_view stem = std::string_view(path).substr(0, path.rfind('.'));
        return std::tuple(namesSavedModelFile(path), -std::ranges::count(path, '/'), stem.size(), stem);
    });
    return graphs;
}
} // namespace

Holder findArchivedModel(const Archive& archive, const std::string& path, const std::string& wanted)
{
    Holder holder{path, true, graphMembersOf(archive)};
    if (holder.members.empty()) {
        std::vector<std::string> names;
        std::ranges::copy(std::views::keys(archive.files), std::back_inserter(names));
        throw Error(
            withAdviceOnFiles("the archive holds no SavedModel and no .meta file", names, "unpack it and open"));
    }
    takeMember(holder, wanted, holder.members.size() > 1 ? "the highest numbered at the top" : "the archive's model");
    return holder;
}

void takeCompanions(Model& model, const Archive& archive, const std::string& graphMember)
{
    const bool isFolder = namesSavedModelFile(graphMember);
    const std::string root = graphMember.substr(0, graphMember.rfind('/') + 1);
    const std::string prefix = isFolder ? cat(root, prefixInFolder) : prefixBesideMetaFile(graphMember);
    CheckpointFiles checkpoint{cat(model.origin.path, '/', prefix)};
    const auto files = std::make_shared<FolderFiles>();
    const std::set<std::string> own = ownPathsOf(model);
    for (const std::string& path : archive.pathsBelow(root)) {
        const HeldFilePtr file = archive.fileAt(path);
        const std::string relative = path.substr(root.size());
        const bool isValues =
            path.starts_with(prefix) && isCheckpointSuffix(std::string_view(path).substr(prefix.size()));
        const std::filesystem::path real =
            std::filesystem::path('/' + archive.realPath(path).value_or("")).lexically_relative('/' + root);
        if (!file && (isValues || prefix.starts_with(path + '/')))
            checkpoint.fault = path + " is a link that leads out of the archive";
        else if (isValues)
            checkpoint.bySuffix[path.substr(prefix.size())] = file;
        else if (!isFolder || folderRoleOf(relative) == FolderRole::Graph)
            continue;
        else if (!file && isAtOrBelowAny(relative, own))
            files->notHeld.push_back(path + " is a link that leads out of the archive");
        else if (file && (isAtOrBelowAny(relative, own) || mayGoAlong(relative, real)))
            files->byPath[*files->openedPaths.insert(relative).first] = file;
        else
            files->withheld.push_back(relative);
    }
    model.values = StoredValues::open(std::move(checkpoint));
    model.files = files;
}

std::string graphMemberFor(const Model& model)
{
    return model.origin.savedModel ? "saved_model.pb" : "model.meta";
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
