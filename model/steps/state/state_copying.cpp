#include "model/steps/state/state_copying.h"

#include "model/base/text.h"
#include "model/edit/pruning.h"
#include "model/graph/names.h"
#include "model/platform/held_file.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/state/stored_objects.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
void removeSaver(PatchBuilder& patch)
{
    const Model before = patch.model();
    if (restoreOpOf(before) == noOp)
        return;
    std::vector<OpId> roots{restoreOpOf(before),
                            before.top.find(splitPort(before.meta->saver_def().save_tensor_name()).first)};
    std::erase(roots, noOp);
    patch.editMeta().clear_saver_def();
    removeWhereUnused(patch, walkBackward(before.top, roots, {.control = true}));
    const std::set<std::string> was = reachOf(before, before.top).functions;
    const std::set<std::string> now = reachOf(patch.model(), patch.model().top).functions;
    patch.removeFunctionsIf(
        [&](const Function& function) { return was.contains(function.name()) && !now.contains(function.name()); });
}

/// A part of a partitioned variable becomes a whole value, since Python has no others.
StoredNames copyUnderFreeKeys(StoredValues& ours, const StoredValues& theirs, const StoredNames& names,
                              std::string path)
{
    while (ours.contains(namesAtPath(path, names.size() == 2)[0].key))
        path += '_';
    StoredNames fresh = namesAtPath(path, names.size() == 2);
    for (std::size_t part = 0; part < names.size(); ++part) {
        if (names[part].slice.empty())
            ours.copy(fresh[part].key, theirs, names[part].key);
        else
            ours.set(fresh[part].key, std::make_shared<const tf::TensorProto>(theirs.read(names[part])));
    }
    return fresh;
}

void copyAssets(PatchBuilder& patch, const Model& from, const CopyOf& copyOf)
{
    std::vector<tf::AssetFileDef> assets = assetsOf(patch.model());
    const std::size_t ownCount = assets.size();
    std::map<std::string, std::string> newNames;
    for (tf::AssetFileDef asset : assetsOf(from)) {
        const OpId original = assetOp(from.top, asset);
        if (original == noOp || copyOf(original) == noOp)
            continue;
        const std::string path = "assets/" + asset.filename();
        if (!from.files || !from.files->byPath.contains(path)) {
            patch.warn(cat("the asset ", asset.filename(), " comes without its file"));
        } else if (!newNames.contains(path)) {
            FolderFiles& files = patch.editFiles();
            std::string& name = newNames[path] = asset.filename();
            for (int number = 1; !files.byPath.emplace("assets/" + name, from.files->byPath.at(path)).second; ++number)
                name = cat(number, '_', asset.filename());
        }
        if (newNames.contains(path))
            asset.set_filename(newNames[path]);
        asset.mutable_tensor_info()->set_name(patch.op(copyOf(original)).name + ":0");
        assets.push_back(std::move(asset));
    }
    if (assets.size() == ownCount)
        return;
    // Loaders ignore the collection once the field has entries.
    tf::MetaGraphDef& meta = patch.editMeta();
    meta.mutable_asset_file_def()->Assign(assets.begin(), assets.end());
    meta.mutable_collection_def()->erase(assetCollection);
}
} // namespace

void copyStoredValues(PatchBuilder& patch, const Model& from, const CopyOf& copyOf)
{
    patch.commit();
    const ModelState state(from);
    StoredValues values = patch.model().values ? *patch.model().values : StoredValues();
    std::map<StoredNames, StoredNames> copied;
    std::vector<Binding> added;
    std::vector<std::string> empty;
    for (ResourceId id = 0; id < std::ssize(state.resources()); ++id) {
        const Binding& theirs = state.binding(id);
        const Tensor handle = state.resources()[id].handle;
        if (handle.op == noOp || copyOf(handle.op) == noOp)
            continue;
        const Op& op = patch.op(copyOf(handle.op));
        Binding binding{.handle = {copyOf(handle.op), handle.port},
                        .label = makesResource(op) ? resourceLabel(op) : "",
                        .wasRestored = theirs.wasRestored,
                        .wasInitialised = theirs.wasInitialised,
                        .isTrainable = theirs.isTrainable};
        const auto isStored = [&](const StoredName& name) { return from.values && from.values->contains(name.key); };
        if (!theirs.names.empty() && std::ranges::all_of(theirs.names, isStored)) {
            if (!copied.contains(theirs.names))
                copied[theirs.names] = copyUnderFreeKeys(values, *from.values, theirs.names, op.name);
            binding.names = copied[theirs.names];
        } else if (isVariable(op) && !from.values) {
            empty.push_back(op.name);
        }
        added.push_back(std::move(binding));
    }
    if (!empty.empty())
        patch.warn(cat("these variables come without their values: ", listSome(empty, 3)));
    if (!added.empty())
        std::ranges::move(added, std::back_inserter(patch.editStateEdits().added));
    if (copied.empty())
        return;
    patch.editValues() = std::move(values);
    removeSaver(patch);
}

void copyAssetsAndInitialisers(PatchBuilder& patch, const Model& from, const CopyOf& copyOf)
{
    patch.commit();
    copyAssets(patch, from, copyOf);
    // Saving has the init op run what this collection lists. An op that plainly fills a table is found without it.
    std::vector<std::string> names;
    for (const OpId id : allInitialisers(from))
        if (copyOf(id) != noOp && (patch.model().meta || !from.top.op(id).has(Trait::FillsTable)))
            names.push_back(patch.op(copyOf(id)).name);
    if (!names.empty())
        (*patch.editMeta().mutable_collection_def())[tableInitialiserCollection]
            .mutable_node_list()
            ->mutable_value()
            ->Add(names.begin(), names.end());
}
} // namespace graft
