#include "model/formats/load.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/archived_model.h"
#include "model/formats/companions.h"
#include "model/formats/detect.h"
#include "model/formats/events.h"
#include "model/formats/graph_reader.h"
#include "model/formats/model_search.h"
#include "model/formats/saved_model_folder.h"
#include "model/formats/tfjs_reader.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"

#include <filesystem>

namespace graft {
namespace {

int validChoice(int choice, std::size_t count)
{
    if (choice < 0 || choice >= static_cast<int>(count))
        throw Error(cat("it holds ", counted(static_cast<std::int64_t>(count), "graph"), ", so there is no graph ",
                        choice + 1));
    return choice;
}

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

void readMetaGraph(const std::shared_ptr<tf::MetaGraphDef>& meta, Model& model, const Progress& progress)
{
    meta->mutable_graph_def();
    const std::shared_ptr<tf::GraphDef> graph(meta, meta->unsafe_arena_release_graph_def());
    model.meta = meta;
    model.origin.listedOps = std::make_shared<const OpTable>(
        std::shared_ptr<const tf::OpList>(meta, &meta->meta_info_def().stripped_op_list()));
    readGraph(graph, model, progress);
}

Model modelFrom(const Detected& detected, const LoadOptions& options, const Progress& progress)
{
    Model model;
    if (const auto saved = std::dynamic_pointer_cast<tf::SavedModel>(detected.message)) {
        model.origin.savedModel = saved;
        for (const tf::MetaGraphDef& each : saved->meta_graphs())
            model.origin.choices.push_back(
                each.meta_info_def().tags().empty() ? "no tags" : join(each.meta_info_def().tags(), ","));
        model.origin.metaIndex = options.choice ? validChoice(*options.choice, model.origin.choices.size())
                                                : chooseMetaGraph(*saved, options.tags);
        const std::shared_ptr<tf::MetaGraphDef> meta(saved,
                                                     tf::MetaGraphDef::default_instance().New(saved->GetArena()));
        meta->Swap(saved->mutable_meta_graphs(model.origin.metaIndex));
        readMetaGraph(meta, model, progress);
    } else if (const auto meta = std::dynamic_pointer_cast<tf::MetaGraphDef>(detected.message)) {
        readMetaGraph(meta, model, progress);
    } else {
        readGraph(std::static_pointer_cast<tf::GraphDef>(detected.message), model, progress);
    }
    model.origin.format = {detected.container, detected.encoding};
    return model;
}

Model modelFromEvents(std::string_view bytes, const LoadOptions& options, const Progress& progress)
{
    const std::vector<LoggedGraph> graphs = loggedGraphs(bytes, progress);
    const auto untraced = std::ranges::count(graphs, false, &LoggedGraph::isTraced);
    const auto last = (untraced > 0 ? untraced : std::ssize(graphs)) - 1;
    const int index = validChoice(options.choice.value_or(last), graphs.size());
    const LoggedGraph& chosen = graphs[index];
    const Container container = chosen.isMetaGraph ? Container::MetaGraph : Container::GraphDef;
    const auto message = chosen.isIntact ? parseContainer(chosen.bytes, container) : nullptr;
    if (!message)
        throw Error(cat("graph ", index + 1, " of the events file is damaged or holds no ops"));
    Model model = modelFrom({Container::Events, Encoding::Binary, message}, options, progress);
    model.origin.metaIndex = index;
    for (const LoggedGraph& graph : graphs)
        model.origin.choices.push_back(graph.label);
    return model;
}

Model modelFromGraphFile(std::string_view bytes, const LoadOptions& options, const Progress& progress)
{
    const std::optional<std::string> unpacked = gunzip(bytes, progress);
    const std::string_view content = unpacked ? *unpacked : bytes;
    Model model = startsWithRecord(content) ? modelFromEvents(content, options, progress)
                                            : modelFrom(detect(content, progress), options, progress);
    model.origin.format.gzipped = unpacked.has_value();
    return model;
}
} // namespace

std::string graphFileAt(const std::string& path)
{
    if (!statusOf(path).isFolder())
        return path;
    const std::filesystem::path binary = std::filesystem::path(path) / "saved_model.pb";
    const std::filesystem::path text = std::filesystem::path(path) / "saved_model.pbtxt";
    const std::filesystem::path json = std::filesystem::path(path) / tfjsFileName;
    return statusOf(binary).exists() ? binary
           : statusOf(text).exists() ? text
           : statusOf(json).exists() ? json
                                     : binary;
}

Model loadModel(const std::string& path, const LoadOptions& options, const Progress& progress)
{
    return loadFoundModel(findModel(path, options.member, progress), options, progress);
}

Model loadFoundModel(const Holder& found, const LoadOptions& options, const Progress& progress)
{
    const std::string file = graphFileAt(found.modelPath());
    const LoadOptions inFile{options.tags, options.choice, found.member.empty() ? options.member : ""};
    Model model = parseModel(readFile(file, progress), file, inFile, progress);
    if (!model.origin.holder.isArchive)
        model.origin.holder = found;
    holdCompanions(model, progress);
    return model;
}

void holdCompanions(Model& model, const Progress& progress)
{
    const std::string& file = model.origin.path;
    const Container container = model.origin.format.container;
    // An archive has brought its own.
    if (model.files)
        return;
    if (container == Container::MetaGraph) {
        model.values = StoredValues::open(prefixBesideMetaFile(file));
        noteAsOpened(model);
    }
    if (container != Container::SavedModel)
        return;
    const std::filesystem::path folder = std::filesystem::path(file).parent_path();
    model.values = StoredValues::open(folder / prefixInFolder);
    model.files = holdFolderFiles(file, progress);
    noteAsOpened(model);
}

std::string contentStamp(const std::string& path)
{
    const std::string file = graphFileAt(path);
    const auto stampOf = [](const std::string& each) {
        const FileStatus status = statusOf(each);
        return cat(status.size, '@', status.modified, '#', status.inode);
    };
    const std::string prefix = namesSavedModelFile(file)
                                   ? (std::filesystem::path(file).parent_path() / prefixInFolder).string()
                                   : prefixBesideMetaFile(file);
    std::string stamp = stampOf(file);
    // A frozen model.pb often lies beside the checkpoint of model.meta, which is not its own.
    if (namesSavedModelFile(file) || !file.ends_with(".pb"))
        for (const std::string& suffix : checkpointSuffixesAt(prefix))
            stamp += ' ' + stampOf(prefix + suffix);
    return stamp;
}

Model parseModel(std::string_view bytes, const std::string& path, const LoadOptions& options, const Progress& progress)
{
    try {
        progress.report(unknownShare);
        const bool isArchive = startsLikeArchive(bytes);
        const ArchiveMembers members = isArchive ? unpackArchive(bytes, path, progress) : ArchiveMembers();
        const Holder holder = isArchive ? findArchivedModel(members, path, options.member) : Holder{path};
        const std::string& member = holder.member;
        Model model = isArchive              ? modelFromGraphFile(members.at(member)->bytes(), options, progress)
                      : looksLikeTfjs(bytes) ? readTfjs(bytes, shardsBeside(path), progress)
                                             : modelFromGraphFile(bytes, options, progress);
        model.origin.path = path;
        model.origin.holder = holder;
        if (isArchive)
            takeCompanions(model, members, member);
        noteAsOpened(model);
        return model;
    } catch (const Error& error) {
        throw FileError(cat("cannot open ", path, ": ", error.what()));
    }
}

} // namespace graft
