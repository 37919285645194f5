#include "model/run/verify.h"

#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_folder.h"
#include "model/graph/names.h"
#include "model/platform/file_status.h"
#include "model/proto/containers.pb.h"
#include "model/run/failure_place.h"
#include "model/run/trust.h"
#include "model/state/bindings.h"

#include <QJsonArray>

#include <filesystem>

namespace graft {
namespace {
enum class Loader { MetaGraph, Session, Python };

const char* loaderName(Loader loader)
{
    constexpr std::array names{"import_meta_graph", "the session loader", "tf.saved_model.load"};
    return names[static_cast<std::size_t>(loader)];
}

/// Graft's own run imports the whole graph, which is all that the loader of a GraphDef does.
std::vector<Loader> loadersOf(Capabilities format)
{
    if (format.isServable)
        return {Loader::Session, Loader::Python};
    return format.holdsState ? std::vector{Loader::MetaGraph} : std::vector<Loader>();
}

std::string newPathFor(PythonTask& task, const Format& format)
{
    return task.newPath(format.suffixes.empty() ? "" : '.' + format.suffixes[0]);
}

/// Has a loader run what `side` ran, and returns the largest difference from that. Throws a RunFailure.
Difference runInLoader(PythonTask& task, Loader loader, const std::string& path, const Comparer::Side& side)
{
    if (loader == Loader::MetaGraph) {
        task.ask("load_meta_graph", {{"path", toQt(path)}});
        return 0;
    }
    const Program& program = side.program;
    const Model& model = program.source();
    if (loader == Loader::Python)
        requireHarmlessObjects(task.limits(), model, program.signature());
    // A loader knows only the top level, and Python only a signature's keys.
    const auto nameOf = [&](const NamedTensor& end) {
        if (loader == Loader::Python)
            return end.isKeyed ? toQt(end.name) : QString();
        return model.top.contains(end.tensor.op) ? toQt(tensorName(model.top, end.tensor)) : QString();
    };
    QJsonObject feeds;
    for (const auto& [tensor, feed] : side.feeds)
        feeds.insert(nameOf(program.asInput(tensor)), feed.value.json());
    const bool hasSameFeeds = !feeds.contains(QString());
    feeds.remove(QString());
    const int number = task.newRunNumber();
    QJsonArray fetches;
    std::vector<std::pair<HeldValue, HeldValue>> pairs;
    for (const NamedTensor& output : program.outputs()) {
        if (nameOf(output).isEmpty() || !std::ranges::count(side.run.fetches, output.tensor) ||
            !side.run.figuresOf(output.tensor))
            continue;
        pairs.emplace_back(side.run.valueOf(output.tensor), HeldValue("loaded", number, fetches.size()));
        fetches.append(nameOf(output));
    }
    const QJsonArray tags = jsonList(model.meta->meta_info_def().tags());
    QJsonObject request{{"slot", "loaded"}, {"number", number}, {"path", toQt(path)},
                        {"tags", tags},     {"feeds", feeds},   {"fetches", fetches}};
    if (loader == Loader::Python)
        request.insert("signature", toQt(program.signature()));
    task.ask(loader == Loader::Python ? "load_in_python" : "load_in_session", request);

    Comparison comparison;
    for (const Difference difference : hasSameFeeds ? differencesOf(task, pairs) : std::vector<Difference>())
        comparison.outputs.push_back({{}, difference});
    return comparison.largest();
}

/// The reason why the loader does not run it, or nothing.
std::optional<std::string> failureIn(const std::function<void()>& load)
{
    try {
        load();
        return std::nullopt;
    } catch (const RunFailure& failure) {
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        return tidyReason(failure.what());
    }
}

/// Whether the loader runs the original: from its own folder if it has one, which is as Graft has not touched it.
bool runsOriginal(PythonTask& task, Loader loader, const Comparer::Side& side)
{
    const Model& model = side.program.source();
    const Origin& origin = model.origin;
    if (std::ranges::count(loadersOf(origin.capabilities), loader) == 0)
        return loader != Loader::Python;
    const bool isFolder = origin.capabilities.isServable && namesSavedModelFile(origin.path) &&
                          !origin.holder.isArchive && !isEdited(model) && statusOf(origin.path).isFile();
    const std::string path = isFolder ? std::filesystem::absolute(origin.path).parent_path().string()
                                      : newPathFor(task, *origin.format.type);
    if (!isFolder)
        planSave(model, path, {origin.format.type}, task.progress()).writeCopy(path, task.progress());
    return !failureIn([&] { runInLoader(task, loader, path, side); });
}
} // namespace

SaveVerdict verifySaving(PythonTask& task, const Model& opened, const SavePlan& plan, const CompareOptions& options)
{
    const Model original = withLayoutOf(plan.snapshot(), opened);
    const Format& format = *plan.saving().format.type;
    const std::string path = newPathFor(task, format);
    const Model saved = readBackCopy(plan, path, task.progress());
    const bool onlyRuns = std::isinf(options.tolerance);
    std::optional<Comparer> comparer;
    bool hasOriginal = true;
    try {
        comparer.emplace(task, original, saved, options);
        comparer->runFirst();
    } catch (const Error& error) {
        const auto* failure = dynamic_cast<const RunFailure*>(&error);
        if (!onlyRuns || dynamic_cast<const FileError*>(&error) ||
            (failure && failure->kind() != RunFailure::Kind::Refused))
            throw;
        // The edit may be what mends it, so the result stands for both.
        hasOriginal = false;
        CompareOptions alone = options;
        alone.labels[0] = alone.labels[1];
        comparer.emplace(task, saved, saved, alone);
        comparer->runFirst();
    }
    comparer->runSecond();

    SaveVerdict verdict{"It runs"};
    if (!onlyRuns) {
        const Comparison comparison = comparer->compare();
        verdict = {verdictOf(comparison, original, saved), comparison.notes};
        if (!comparison.isEqual) {
            const Difference largest = comparison.largest();
            throw Refusal(cat(lowerCase(verdict.summary.substr(0, 1)), verdict.summary.substr(1),
                              largest ? ", by " + briefNumber(*largest) : ""));
        }
    }
    for (const Loader loader : loadersOf(format.capabilities)) {
        Difference difference;
        const std::optional<std::string> failure =
            failureIn([&] { difference = runInLoader(task, loader, path, comparer->side(1)); });
        if (failure && hasOriginal && runsOriginal(task, loader, comparer->side(0)))
            throw Refusal(cat(loaderName(loader), " does not run the result: ", *failure));
        if (failure)
            verdict.notes.push_back(cat("As with the original, ", loaderName(loader), " does not run it: ", *failure));
        else if (!onlyRuns && !isWithin(difference, options.tolerance))
            throw Refusal(cat("the result gives other outputs in ", loaderName(loader)));
    }
    return verdict;
}
} // namespace graft
