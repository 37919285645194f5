#include "model/formats/meta_file.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_writer.h"
#include "model/formats/container_writer.h"
#include "model/platform/files.h"
#include "model/platform/staged_folder.h"
#include "model/proto/messages.h"

#include <algorithm>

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
} // namespace

bool holdsOtherCheckpoint(const Model& model, const std::string& prefix)
{
    const std::vector<std::string> suffixes = checkpointSuffixesAt(prefix);
    if (suffixes.empty() || !model.values)
        return !suffixes.empty();
    try {
        return !model.values->isOwnIndex(HeldFile::open(prefix + ".index")->bytes());
    } catch (const FileError&) {
        const CheckpointFiles* opened = model.values->openedFiles();
        return !opened || std::ranges::any_of(suffixes, [&](const std::string& suffix) {
            return !opened->bySuffix.contains(suffix) || !opened->bySuffix.at(suffix)->isAt(prefix + suffix);
        });
    }
}

void writeMetaFile(const Model& model, const std::string& path, FileFormat format, AfterSaving after,
                   const Progress& progress)
{
    const auto writeGraph = [&](const std::string& to) {
        writeMessage(to, *messageOf(model, Container::MetaGraph), format.encoding, format.gzipped, progress);
    };
    const std::string prefix = prefixBesideMetaFile(path);
    if (!model.values || holdsOtherCheckpoint(model, prefix)) {
        if (model.values && model.values->hasEdits())
            throw FileError(cat("cannot write ", path, ": values were edited, and another model's checkpoint is at ",
                                prefix, " (save under another name)"));
        writeGraph(path);
        return;
    }
    const StoredValues values = withKeysAt(*model.values, prefix);
    const BundleWriter writer(values);
    if (writer.isAt(prefix, progress)) {
        writeGraph(path);
    } else {
        requireReplaceableFile(path);
        const std::filesystem::path file = std::filesystem::absolute(path);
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
} // namespace graft
