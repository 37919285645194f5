#include "model/formats/saved_model_format.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/companions.h"
#include "model/formats/message_file.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/saved_model_folder.h"
#include "model/graph/ends.h"
#include "model/proto/arena.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/state/loading_check.h"

#include <QDirIterator>

#include <filesystem>

namespace graft {
namespace {
int chooseMetaGraph(const tf::SavedModel& saved, const std::vector<std::string>& wanted)
{
    std::vector<std::string> offered;
    for (int index = 0; index < saved.meta_graphs_size(); ++index) {
        const auto& stored = saved.meta_graphs(index).meta_info_def().tags();
        const std::set<std::string> tags(stored.begin(), stored.end());
        if (tags == (wanted.empty() ? std::set<std::string>{"serve"} : std::set(wanted.begin(), wanted.end())))
            return index;
        offered.push_back(join(tags, ","));
    }
    if (!wanted.empty())
        throw Error(cat("no meta graph has the tags ", join(wanted, ","), " (it has ", join(offered, " and "), ")"));
    for (int index = 0; index < saved.meta_graphs_size(); ++index)
        if (std::ranges::count(saved.meta_graphs(index).meta_info_def().tags(), "serve") > 0)
            return index;
    return 0;
}

/// It borrows from the model. A graph that did not come from a SavedModel, and has no tags, is tagged `serve`.
MessagePtr savedModelOf(const Model& model)
{
    const auto parts = std::make_shared<std::pair<std::shared_ptr<tf::MetaGraphDef>, std::shared_ptr<tf::SavedModel>>>(
        metaGraphOf(model), makeOnArena<tf::SavedModel>());
    tf::MetaGraphDef& meta = *parts->first;
    tf::SavedModel& saved = *parts->second;
    const tf::SavedModel* original = model.origin.savedModel.get();
    saved.set_saved_model_schema_version(original ? original->saved_model_schema_version() : 1);
    if (!original) {
        if (meta.meta_info_def().tags().empty())
            meta.mutable_meta_info_def()->add_tags("serve");
        saved.mutable_meta_graphs()->UnsafeArenaAddAllocated(&meta);
        return {parts, &saved};
    }
    for (int index = 0; index < original->meta_graphs_size(); ++index)
        saved.mutable_meta_graphs()->UnsafeArenaAddAllocated(
            index == model.origin.metaIndex ? &meta : const_cast<tf::MetaGraphDef*>(&original->meta_graphs(index)));
    tf::SavedModel::GetReflection()->MutableUnknownFields(&saved)->MergeFrom(
        tf::SavedModel::GetReflection()->GetUnknownFields(*original));
    return {parts, &saved};
}

/// A SavedModel's file may lie about under another name, and is then saved in place like any file.
bool isLoneFile(const Saving& saving)
{
    return saving.isOwnPath && saving.model.origin.savedModel && statusOf(saving.path).isFile() &&
           !namesSavedModelFile(saving.path);
}

/// Steps keep a SavedModel loadable, but a graph of another format may never have been.
void objectIfItWouldNotLoad(Saving& saving)
{
    Inspection inspection{saving.model, saving.model.top, {}};
    if (!saving.model.origin.savedModel)
        checkLoading(inspection);
    Words errors;
    for (Problem& problem : inspection.problems)
        if (problem.severity == Severity::Error)
            errors.push_back(std::move(problem.message));
    if (!errors.empty())
        saving.objections.push_back({"it would not run as a SavedModel: " + listSome(errors, 2),
                                     Remedy{"save it anyway with", {"--force"}}, "would-not-load"});
}

class SavedModelFormat : public Format {
public:
    SavedModelFormat()
        : Format({.key = "savedmodel",
                  .name = "SavedModel",
                  .namesInFolder = {"saved_model.pb", "saved_model.pbtxt"},
                  .isFolder = true,
                  .holdsSeveralGraphs = true,
                  .capabilities = {.holdsState = true, .isServable = true}})
    {
    }

    [[nodiscard]] MessagePtr emptyMessage() const override { return makeOnArena<tf::SavedModel>(); }

    [[nodiscard]] Model read(const FileContent& file, const LoadOptions& options,
                             const Progress& progress) const override
    {
        const auto saved = std::static_pointer_cast<tf::SavedModel>(file.message);
        Words choices;
        for (const tf::MetaGraphDef& each : saved->meta_graphs())
            choices.push_back(each.meta_info_def().tags().empty() ? "no tags" : join(each.meta_info_def().tags(), ","));
        const int index =
            options.choiceAmong(choices.size(), options.choice ? 0 : chooseMetaGraph(*saved, options.tags));
        const std::shared_ptr<tf::MetaGraphDef> meta(saved,
                                                     tf::MetaGraphDef::default_instance().New(saved->GetArena()));
        meta->Swap(saved->mutable_meta_graphs(index));
        Model model = readMetaGraph(meta, progress);
        model.origin.savedModel = saved;
        model.origin.choices = std::move(choices);
        model.origin.metaIndex = index;
        return model;
    }

    [[nodiscard]] std::string checkpointPrefixOf(const std::string& graphFile) const override
    {
        return std::filesystem::path(graphFile).parent_path() / prefixInFolder;
    }

    [[nodiscard]] Words companionFilesOf(const std::string& graphFile) const override
    {
        if (!namesSavedModelFile(graphFile))
            return {};
        const QDir folder = QFileInfo(toQt(graphFile)).absoluteDir();
        Words files;
        for (const char* part : companionNames) {
            if (QFileInfo(folder.filePath(part)).isFile())
                files.push_back(folder.filePath(part).toStdString());
            for (QDirIterator entry(folder.filePath(part), QDir::Files | QDir::Hidden,
                                    QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
                 entry.hasNext();)
                files.push_back(entry.next().toStdString());
        }
        return files;
    }

    void plan(Saving& saving, const Progress& /*progress*/) const override
    {
        objectIfItWouldNotLoad(saving);
        planMessageFile(saving, [&] { return savedModelOf(saving.model); });
        if (!isLoneFile(saving))
            planSavedModelFolder(saving);
        else if (saving.model.values && saving.model.values->hasEdits())
            throw Error("values were edited, and this file alone cannot hold them (save as a folder)");
        if (servingSignatureKey(saving.model).empty())
            saving.warnings.push_back({saving.path + " has no signature to serve",
                                       Remedy{"add one with", {"set-signature"}, Remedy::Kind::Step}});
    }

    void write(const Saving& saving, AfterSaving after, const Progress& progress) const override
    {
        const MessagePtr message = savedModelOf(saving.model);
        if (isLoneFile(saving))
            writeMessage(saving.path, *message, saving.format.encoding, saving.format.gzipped, progress);
        else
            writeSavedModelFolder(saving, *message, after, progress);
    }
};
} // namespace

const Format& savedModelFormat()
{
    static const SavedModelFormat format;
    return format;
}
} // namespace graft
