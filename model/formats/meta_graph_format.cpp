#include "model/formats/meta_graph_format.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_writer.h"
#include "model/formats/companions.h"
#include "model/formats/graph_reader.h"
#include "model/formats/graph_writer.h"
#include "model/formats/message_file.h"
#include "model/formats/target_checkpoint.h"
#include "model/platform/files.h"
#include "model/platform/staged_folder.h"
#include "model/proto/arena.h"
#include "model/proto/messages.h"

#include <filesystem>

namespace graft {
namespace {
/// Training may go on from a checkpoint, so what it holds stays even if this graph no longer reads it.
StoredValues withKeysAt(const StoredValues& values, const std::string& prefix)
{
    const std::shared_ptr<const StoredValues> there = StoredValues::open(prefix);
    if (!there)
        return values;
    std::set<std::string> keys;
    for (const StoredValues* each : {&values, there.get()})
        for (const auto& [key, source] : each->sources())
            keys.insert(key);
    StoredValues all = values.untrimmed();
    all.keepOnly(keys);
    return all;
}

/// The values that go beside the file. Nothing if the model has none, and what is there stays.
std::optional<StoredValues> valuesBeside(const Model& model, const std::string& prefix)
{
    if (!model.values)
        return std::nullopt;
    if (!holdsOtherCheckpoint(model, prefix))
        return withKeysAt(*model.values, prefix);
    return BundleWriter(*model.values).suffixes().empty() ? std::nullopt : std::optional(*model.values);
}

/// The `.meta` files on disk that restore from that prefix.
Words metaFilesAt(const std::string& prefix)
{
    Words files{prefix + ".meta", prefix + ".meta.gz"};
    std::erase_if(files, [](const std::string& file) { return !statusOf(file).isFile(); });
    return files;
}

void planCheckpointBeside(Saving& saving, const std::string& prefix, const Progress& progress)
{
    const std::optional<StoredValues> values = valuesBeside(saving.model, prefix);
    const bool isOthers = holdsOtherCheckpoint(saving.model, prefix);
    if (!values) {
        if (isOthers && !saving.isOwnPath)
            saving.warnings.push_back(
                {cat("Another model's checkpoint stays at ", prefix, ", so ", saving.path, " restores its values")});
        return;
    }
    Words owners = metaFilesAt(prefix);
    const bool replacesOwner = std::erase(owners, saving.path) > 0 || saving.isOwnPath;
    const bool isWanted = !owners.empty() || (isOthers && !replacesOwner);
    if (isWanted && !checkpointSuffixesAt(prefix).empty() && !BundleWriter(*values).isAt(prefix, progress))
        saving.objections.push_back(
            {cat("the checkpoint at ", prefix, " belongs to ", owners.empty() ? "no .meta file" : owners[0],
                 ", and this model's values would replace it"),
             Remedy{"save under another name, or replace it with", {"--force"}}, "other-checkpoint"});
    else if (isOthers)
        saving.warnings.push_back(
            {.cause = cat("The checkpoint at ", prefix, " is another model's. Saving replaces it with this model's"),
             .code = "replaces-values"});
}

class MetaGraphFormat : public Format {
public:
    MetaGraphFormat()
        : Format(
              {.key = "metagraph", .name = "MetaGraphDef", .suffixes = {"meta"}, .capabilities = {.holdsState = true}})
    {
    }

    [[nodiscard]] MessagePtr emptyMessage() const override { return makeOnArena<tf::MetaGraphDef>(); }

    [[nodiscard]] Model read(const FileContent& file, const LoadOptions& /*options*/,
                             const Progress& progress) const override
    {
        return readMetaGraph(std::static_pointer_cast<tf::MetaGraphDef>(file.message), progress);
    }

    [[nodiscard]] std::string checkpointPrefixOf(const std::string& graphFile) const override
    {
        return prefixBesideMetaFile(graphFile);
    }

    [[nodiscard]] Words companionFilesOf(const std::string& graphFile) const override
    {
        // A frozen model.pb often lies beside the checkpoint of model.meta, which is not its own.
        if (!graphFile.ends_with(".meta") && !graphFile.ends_with(".meta.gz"))
            return {};
        const std::string prefix = prefixBesideMetaFile(graphFile);
        Words files;
        for (const std::string& suffix : checkpointSuffixesAt(prefix))
            if (suffix.starts_with('.'))
                files.push_back(prefix + suffix);
        return files;
    }

    void plan(Saving& saving, const Progress& progress) const override
    {
        planMessageFile(saving, [&] { return metaGraphOf(saving.model); });
        const std::string prefix = prefixBesideMetaFile(saving.path);
        planCheckpoint(saving, valuesBeside(saving.model, prefix) ? prefix : "");
        planCheckpointBeside(saving, prefix, progress);
    }

    void write(const Saving& saving, AfterSaving after, const Progress& progress) const override
    {
        const auto writeGraph = [&](const std::string& to) {
            writeMessage(to, *metaGraphOf(saving.model), saving.format.encoding, saving.format.gzipped, progress);
        };
        const std::string prefix = prefixBesideMetaFile(saving.path);
        const std::optional<StoredValues> values = valuesBeside(saving.model, prefix);
        if (!values) {
            writeGraph(saving.path);
            return;
        }
        const BundleWriter writer(*values);
        if (writer.isAt(prefix, progress)) {
            writeGraph(saving.path);
        } else {
            requireReplaceableFile(saving.path);
            const std::filesystem::path file = std::filesystem::absolute(saving.path);
            const std::string stem = std::filesystem::path(prefix).filename();
            StagedFolder staged(canonical(file.parent_path()), StagedFolder::Method::FileByFile);
            writeGraph(staged.pathFor(file.filename()));
            writer.write(staged.pathFor(stem), progress);
            for (const std::string& suffix : checkpointSuffixesAt(prefix))
                staged.remove(stem + suffix);
            staged.commit(file.filename(), progress);
        }
        if (after == AfterSaving::ReadFromThere)
            writer.adopt(prefix);
    }
};
} // namespace

const Format& metaGraphFormat()
{
    static const MetaGraphFormat format;
    return format;
}

Model readMetaGraph(const std::shared_ptr<tf::MetaGraphDef>& meta, const Progress& progress)
{
    meta->mutable_graph_def();
    const std::shared_ptr<tf::GraphDef> graph(meta, meta->unsafe_arena_release_graph_def());
    Model model;
    model.meta = meta;
    model.origin.listedOps = std::make_shared<const OpTable>(
        std::shared_ptr<const tf::OpList>(meta, &meta->meta_info_def().stripped_op_list()));
    readGraph(graph, model, progress);
    return model;
}

std::shared_ptr<tf::MetaGraphDef> metaGraphOf(const Model& model)
{
    const auto parts = std::make_shared<std::pair<std::shared_ptr<tf::GraphDef>, std::shared_ptr<tf::MetaGraphDef>>>(
        graphDefOf(model), makeOnArena<tf::MetaGraphDef>());
    tf::MetaGraphDef& meta = *parts->second;
    if (model.meta)
        meta = *model.meta;
    meta.unsafe_arena_set_allocated_graph_def(parts->first.get());
    return {parts, &meta};
}
} // namespace graft
