#include "model/formats/save_plan.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/message_file.h"
#include "model/formats/saved_model_folder.h"
#include "model/formats/saved_model_format.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "model/platform/pending_moves.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"
#include "model/state/derive.h"
#include "model/state/serving.h"

#include <filesystem>

namespace graft {
namespace {
const Format* formatOfSuffix(const std::string& suffix, bool gzipped)
{
    for (const Format* format : allFormats())
        if (suffix.empty() ? format->isFolder && !gzipped
                           : suffix == format->textSuffix || std::ranges::count(format->suffixes, suffix) > 0)
            return format;
    return nullptr;
}

/// Whether the path is the file that the model came from, or the folder that stands for that file.
bool isOriginOf(const Model& model, const std::string& path)
{
    std::error_code failure;
    const std::filesystem::path origin = std::filesystem::absolute(model.origin.path, failure);
    const Format* format = model.origin.format.type;
    const bool isFolder = statusOf(path).isFolder() && format &&
                          std::ranges::count(format->namesInFolder, origin.filename().string()) > 0;
    const std::filesystem::path target = std::filesystem::canonical(path, failure);
    return format && !failure && target == canonical(isFolder ? origin.parent_path() : origin, failure);
}

/// Whether the path is where a SavedModel on disk has its graph, or would have it in the other encoding.
bool isGraphOfSavedModel(const std::string& path)
{
    return namesSavedModelFile(path) && isSavedModelFolder(std::filesystem::path(path).parent_path());
}

void requireOverwritable(const Saving& saving)
{
    const std::string start = startOfFile(saving.path, 1 << 18);
    for (const Format* format : allFormats())
        if (!format->isWritable() &&
            (format->recognises(start) || (saving.isOwnPath && saving.model.origin.format.type == format)))
            throw Error(cat(withArticle(format->name), " is never overwritten (save under another name)"));
    if (startsLikeArchive(start))
        throw Error("an archive is never overwritten (save under another name)");
}

/// What the model's own format holds beside the graph, and this one does not.
Words stateLeftBehind(const Model& model, const Format& format)
{
    Words lost;
    const bool isConverted = model.origin.format.type != &format;
    const bool hasVariables =
        model.meta && std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
    if (hasVariables && (model.values ? !format.capabilities.holdsState : isConverted))
        lost.emplace_back("the stored values of the variables");
    const bool hasFiles = model.files && !model.files->byPath.empty();
    if (!(format.isFolder && model.files) && (isConverted || hasFiles) && !assetsOf(model).empty())
        lost.emplace_back("the assets");
    if (!isConverted || !model.origin.savedModel)
        return lost;
    if (model.origin.choices.size() > 1)
        lost.push_back(counted(std::ssize(model.origin.choices) - 1, "other meta graph"));
    if (hasOwnUnknownFields(*model.origin.savedModel))
        lost.emplace_back("the SavedModel's unknown fields");
    return lost;
}

/// Runs the action, and turns every failure into a FileError that names the path.
void namingTarget(const std::string& path, const std::function<void()>& action)
{
    const std::string head = cat("cannot write ", path, ": ");
    try {
        action();
    } catch (const std::filesystem::filesystem_error& error) {
        throw FileError(cat(head, error.code().message(), " (", error.path1().string(), ')'));
    } catch (const WriteError& error) {
        throw WriteError(path, error.path() == path ? error.reason() : error.what());
    } catch (const Error& error) {
        throw FileError(error.within(head));
    }
}
} // namespace

FileFormat formatFor(const Model& model, const std::string& path, FormatChoice choice)
{
    FileFormat format = model.origin.format;
    const bool isOrigin = isOriginOf(model, path);
    if (!isOrigin) {
        QString name = toQt(path);
        format.gzipped = name.endsWith(".gz");
        name.chop(format.gzipped ? 3 : 0);
        const std::string suffix = name.section('/', -1).section('.', 1).section('.', -1).toLower().toStdString();
        format.type = formatOfSuffix(suffix, format.gzipped);
        const bool namesText = format.type && !suffix.empty() && suffix == format.type->textSuffix;
        format.encoding = namesText ? Encoding::Text : Encoding::Binary;
        if ((!format.type && statusOf(path).isFolder()) || isGraphOfSavedModel(path))
            format.type = &savedModelFormat();
    }
    format.type = choice.type ? choice.type : format.type;
    if (!format.type)
        throw UsageError(cat("cannot tell a format from the name ", path, "; end it in ", writableSuffixes()),
                         {"or choose one with", {"--as"}});
    format.encoding = choice.encoding.value_or(format.encoding);
    // No loader unpacks a file in a folder.
    format.gzipped = format.gzipped && (isOrigin || !format.type->isFolder);
    if (format.type->isWritable() && !format.type->emptyMessage() &&
        (format.gzipped || format.encoding == Encoding::Text))
        throw UsageError(withArticle(format.type->name) +
                         " is written in one way, neither as protobuf's text nor gzipped");
    return format;
}

SavePlan planSave(const Model& model, const std::string& path, FileFormat format, const Progress& progress)
{
    DerivedModel derived = deriveForSaving(model, format.type->capabilities);
    Saving saving{std::move(derived.model), path, format, isOriginOf(model, path),
                  stateLeftBehind(model, *format.type)};
    saving.warnings = std::move(derived.warnings);
    std::string stamp;
    namingTarget(path, [&] {
        finishInterruptedSaves(path);
        stamp = contentStamp(path);
        requireOverwritable(saving);
        format.type->plan(saving, progress);
    });
    if (!format.type->isFolder && isGraphOfSavedModel(path) &&
        (!saving.isOwnPath || format.type != model.origin.format.type))
        saving.warnings.push_back(
            {cat("With a ", describeFormat(format), " as ", path, ", its folder is no SavedModel any more")});
    if (!saving.leftBehind.empty())
        saving.warnings.push_back(
            {.cause = cat("A ", describeFormat(format), " leaves behind ", join(saving.leftBehind, ", ")),
             .code = "left-behind"});
    return {model, std::move(saving), std::move(stamp)};
}

void SavePlan::write(Consent consent, const Progress& progress) const
{
    // A question to the user, or a verification, may have taken minutes.
    const Diagnostics objections =
        contentStamp(m_saving.path) == m_stamp
            ? m_saving.objections
            : planSave(m_snapshot, m_saving.path, m_saving.format, progress).saving().objections;
    for (const Diagnostic& objection : objections)
        if (consent == Consent::None || std::ranges::count(m_saving.objections, objection.code, &Diagnostic::code) == 0)
            throw Refusal(objection);
    namingTarget(m_saving.path, [&] { m_saving.format.type->write(m_saving, AfterSaving::ReadFromThere, progress); });
}

Model readBackCopy(const SavePlan& plan, const std::string& path, const Progress& progress)
{
    plan.writeCopy(path, progress);
    const Origin& origin = plan.snapshot().origin;
    const bool keepsChoice = plan.saving().format.type == origin.format.type && origin.format.type->holdsSeveralGraphs;
    Model copy = loadModel(path, {.choice = keepsChoice ? std::optional(origin.metaIndex) : std::nullopt}, progress);
    copy.sources = plan.snapshot().sources;
    // Or that alone would count as an edit.
    noteAsOpened(copy);
    return copy;
}

void SavePlan::writeCopy(const std::string& path, const Progress& progress) const
{
    const Saving copy{m_saving.model, path, {m_saving.format.type, m_saving.format.encoding}};
    namingTarget(path, [&] { copy.format.type->write(copy, AfterSaving::ReadAsBefore, progress); });
}
} // namespace graft
