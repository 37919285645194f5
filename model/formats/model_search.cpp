#include "model/formats/model_search.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/events.h"
#include "model/formats/look_alikes.h"
#include "model/formats/tfjs_reader.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/platform/pending_moves.h"

#include <QRegularExpression>

#include <google/protobuf/io/tokenizer.h>

#include <algorithm>
#include <deque>
#include <filesystem>

namespace graft {
namespace {
using MemberNames = std::vector<std::string>;

bool holdsSavedModelGraph(const std::string& folder)
{
    return statusOf(folder + "/saved_model.pb").exists() || statusOf(folder + "/saved_model.pbtxt").exists();
}

bool isVersionNumber(const std::string& name)
{
    return name.find_first_not_of("0123456789") == std::string::npos;
}

/// By the last number in each name, however long it is.
void sortHighestFirst(MemberNames& names)
{
    std::ranges::sort(names, std::greater(), [](const std::string& name) {
        std::string_view digits = std::string_view(name).substr(0, name.find_last_of("0123456789") + 1);
        digits.remove_prefix(digits.find_last_not_of("0123456789") + 1);
        digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
        return std::tuple(digits.size(), digits, std::string_view(name));
    });
}

/// The `.meta` file that goes with the prefix in the folder's `checkpoint` file. Empty if that names none.
std::string metaFileNamedIn(const std::string& folder)
{
    static const QRegularExpression entry(R"(^\s*model_checkpoint_path\s*:\s*("(?:[^"\\\n]|\\.)*"))",
                                          QRegularExpression::MultilineOption);
    const QRegularExpressionMatch match = entry.match(toQt(startOfFile(folder + "/checkpoint", 1 << 16)));
    if (!match.hasMatch())
        return {};
    std::string prefix;
    google::protobuf::io::Tokenizer::ParseString(match.captured(1).toStdString(), &prefix);
    // The path is often absolute, and from before the folder was copied, perhaps from Windows.
    const std::string own = prefix.substr(prefix.find_last_of("/\\") + 1) + ".meta";
    const bool isElsewhere = !statusOf(cat(folder, '/', own)).exists() &&
                             statusOf(std::filesystem::path(folder) / (prefix + ".meta")).isFile();
    return isElsewhere ? prefix + ".meta" : own;
}

/// Puts the default first, and returns why it is that.
std::string orderMetaFiles(const std::string& folder, MemberNames& metaFiles)
{
    sortHighestFirst(metaFiles);
    const std::string named = metaFileNamedIn(folder);
    if (named.empty())
        return "the highest numbered .meta file";
    if (!statusOf(std::filesystem::path(folder) / named).isFile())
        return cat("the highest numbered .meta file, since ", named, " is missing");
    std::erase(metaFiles, named);
    metaFiles.insert(metaFiles.begin(), named);
    return "which its checkpoint file names";
}

struct EventsFile {
    std::string name;
    FileStatus status;
};

/// At any depth, the newest first. Links are followed, since people gather runs with them.
std::vector<EventsFile> eventsFilesBelow(const std::string& folder, const Progress& progress)
{
    constexpr std::size_t mostEntries = 200'000;
    std::size_t entries = 0;
    std::vector<EventsFile> files;
    const FileStatus top = statusOf(folder);
    std::set<std::pair<std::uint64_t, std::uint64_t>> seen{{top.device, top.inode}};
    for (std::deque<std::string> pending{""}; !pending.empty(); pending.pop_front()) {
        progress.throwIfCancelled();
        for (const std::string& name : namesIn(cat(folder, '/', pending.front()), mostEntries + 1)) {
            if (++entries > mostEntries)
                throw Error(cat("the folder holds no model at its top, and more than ", withCommas(mostEntries),
                                " files below it; open a subfolder"));
            const std::string relative = pending.front() + name;
            const FileStatus status = statusOf(cat(folder, '/', relative));
            if (status.isFolder() && seen.emplace(status.device, status.inode).second)
                pending.push_back(relative + '/');
            else if (status.isFile() && name.find("tfevents") != std::string::npos)
                files.push_back({relative, status});
        }
    }
    std::ranges::sort(files, std::greater(),
                      [](const EventsFile& file) { return std::tie(file.status.modified, file.name); });
    return files;
}

bool mayHoldLoggedGraph(const std::string& path, const Progress& progress)
{
    try {
        const std::string bytes = readFile(path, progress);
        const std::optional<std::string> unpacked = gunzip(bytes, progress);
        return holdsLoggedGraph(unpacked ? *unpacked : bytes, progress);
    } catch (const Error&) {
        // Opening it will say what is wrong, which is better than passing it over for an older graph.
        return true;
    }
}

/// Logs can be huge. Once the default is known, files are read only up to a budget, and the rest are listed unread.
MemberNames thoseWithGraphs(const std::string& folder, const std::vector<EventsFile>& files, const Progress& progress)
{
    std::int64_t budget = std::int64_t{256} << 20;
    MemberNames names;
    for (const EventsFile& file : files) {
        const bool isRead = names.empty() || file.status.size <= budget;
        budget -= isRead && !names.empty() ? file.status.size : 0;
        if (!isRead || mayHoldLoggedGraph(cat(folder, '/', file.name), progress))
            names.push_back(file.name);
    }
    return names;
}

Holder searchFolder(const std::string& folder, const std::string& wanted, const Progress& progress)
{
    const MemberNames names = namesIn(folder);
    MemberNames versions;
    MemberNames savedModels;
    MemberNames metaFiles;
    for (const std::string& name : names) {
        progress.throwIfCancelled();
        if (isVersionNumber(name))
            finishInterruptedSaves(cat(folder, '/', name));
        if (holdsSavedModelGraph(cat(folder, '/', name)))
            (isVersionNumber(name) ? versions : savedModels).push_back(name);
        else if (name.ends_with(".meta") && !name.starts_with("._") && statusOf(cat(folder, '/', name)).isFile())
            metaFiles.push_back(name);
    }
    sortHighestFirst(versions);
    std::string reason = orderMetaFiles(folder, metaFiles);
    Holder holder{folder, false, versions};
    holder.members.insert(holder.members.end(), metaFiles.begin(), metaFiles.end());
    if (!versions.empty()) {
        reason = "the highest version";
    } else if (metaFiles.empty() && std::ranges::count(names, "saved_model.cpb") == 0) {
        const std::vector<EventsFile> logs = eventsFilesBelow(folder, progress);
        holder.members = thoseWithGraphs(folder, logs, progress);
        reason = holder.members.empty() ? "its only SavedModel" : "the newest events file with a graph";
        if (holder.members.empty() && savedModels.empty() && !logs.empty())
            throw Error(withAdviceOnFiles("the folder holds no SavedModel, and no graph in its " +
                                              counted(std::ssize(logs), "events file"),
                                          names, "open", "; log one with tf.summary.trace_export"));
    }
    if (holder.members.empty() && savedModels.size() > 1 && wanted.empty())
        throw Error(cat("the folder holds several SavedModels; open one of ", listSome(savedModels)));
    holder.members.insert(holder.members.end(), savedModels.begin(), savedModels.end());
    if (holder.members.empty())
        throw Error(withAdviceOnFiles(
            "the folder holds no saved_model.pb or saved_model.pbtxt, no numbered version, no .meta file "
            "and no events file",
            names, "open"));
    takeMember(holder, wanted, reason);
    return holder;
}
} // namespace

Holder findModel(const std::string& path, const std::string& wanted, const Progress& progress)
{
    try {
        finishInterruptedSaves(path);
        if (!statusOf(path).isFolder() || holdsSavedModelGraph(path) || statusOf(cat(path, '/', tfjsFileName)).isFile())
            return {path};
        return searchFolder(path, wanted, progress);
    } catch (const Error& error) {
        throw FileError(error.within(cat("cannot open ", path, ": ")));
    }
}

void takeMember(Holder& holder, const std::string& wanted, const std::string& reason)
{
    const std::string name = wanted.substr(0, wanted.find_last_not_of('/') + 1);
    const auto found = std::ranges::find_if(holder.members, [&](const std::string& member) {
        return wanted.empty() || member == name || member == name + "/saved_model.pb" ||
               member == name + "/saved_model.pbtxt";
    });
    if (found == holder.members.end())
        throw Error(cat("it holds no model ", wanted, " (it has ", listSome(holder.members), ')'));
    holder.member = *found;
    holder.reason = wanted.empty() ? reason : "";
}
} // namespace graft
