#include "model/formats/load.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/archived_model.h"
#include "model/formats/companions.h"
#include "model/formats/detect.h"
#include "model/formats/format_table.h"
#include "model/formats/model_search.h"
#include "model/platform/files.h"
#include "model/state/bindings.h"

#include <filesystem>

namespace graft {
namespace {

Model modelFromGraphFile(std::string_view bytes, const std::string& path, const LoadOptions& options,
                         const Progress& progress)
{
    const std::optional<std::string> unpacked = gunzip(bytes, progress);
    const std::string_view content = unpacked ? *unpacked : bytes;
    const Detected detected = detect(content, progress);
    Model model = detected.format->read({path, content, detected.message}, options, progress);
    model.origin.format = {detected.format, detected.encoding, unpacked.has_value()};
    model.origin.capabilities = detected.format->capabilities;
    model.origin.checkpointPrefix = detected.format->checkpointPrefixOf(path);
    model.origin.hasComments = detected.hasComments;
    return model;
}
} // namespace

std::string graphFileAt(const std::string& path)
{
    if (!statusOf(path).isFolder())
        return path;
    Words candidates;
    for (const Format* format : allFormats())
        for (const std::string& name : format->namesInFolder)
            candidates.push_back(std::filesystem::path(path) / name);
    const auto found =
        std::ranges::find_if(candidates, [](const std::string& file) { return statusOf(file).exists(); });
    return found == candidates.end() ? candidates[0] : *found;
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
    // An archive has brought its own.
    if (model.files || !model.origin.capabilities.holdsState)
        return;
    model.values = StoredValues::open(model.origin.checkpointPrefix);
    if (model.origin.format.type->isFolder)
        model.files = holdFolderFiles(model, progress);
    noteAsOpened(model);
}

Words companionFilesOf(const std::string& path)
{
    const std::string graphFile = graphFileAt(path);
    for (const Format* format : allFormats())
        if (Words files = format->companionFilesOf(graphFile); !files.empty())
            return files;
    return {};
}

std::string contentStamp(const std::string& path)
{
    Words files = companionFilesOf(path);
    files.push_back(graphFileAt(path));
    return join(files, " ", [](const std::string& file) {
        const FileStatus status = statusOf(file);
        return cat(status.size, '@', status.modified, '#', status.inode);
    });
}

Model parseModel(std::string_view bytes, const std::string& path, const LoadOptions& options, const Progress& progress)
{
    try {
        progress.report(unknownShare);
        const bool isArchive = startsLikeArchive(bytes);
        const Archive archive = isArchive ? unpackArchive(bytes, path, progress) : Archive();
        const Holder holder = isArchive ? findArchivedModel(archive, path, options.member) : Holder{path};
        Model model = isArchive ? modelFromGraphFile(archive.fileAt(holder.member)->bytes(),
                                                     cat(path, '/', holder.member), options, progress)
                                : modelFromGraphFile(bytes, path, options, progress);
        model.origin.path = path;
        model.origin.holder = holder;
        model.sources = {std::make_shared<const Source>(Source{path})};
        if (isArchive)
            takeCompanions(model, archive, holder.member);
        noteAsOpened(model);
        return model;
    } catch (const Error& error) {
        throw FileError(error.within(cat("cannot open ", path, ": ")));
    }
}

} // namespace graft
