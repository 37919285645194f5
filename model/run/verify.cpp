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
#include "model/run/samples.h"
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

std::string newPathFor(RunTask& task, const Format& format)
{
    return task.newPath(format.suffixes.empty() ? "" : '.' + format.suffixes[0]);
}

/// Has a loader run what `side` ran, and returns the largest difference from that. Throws a RunFailure.
Difference runInLoader(RunTask& task, Loader loader, const std::string& path, const ModelPair::Side& side)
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

    Difference largest = 0;
    for (const Gap& gap : hasSameFeeds ? gapsBetween(task, pairs) : std::vector<Gap>())
        largest = worseOf(largest, gap.difference);
    return largest;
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
bool runsOriginal(RunTask& task, Loader loader, const ModelPair::Side& side)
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

/// Throws a Refusal unless the two compare equal.
SaveVerdict requireEqual(RunTask& task, const Model& original, const Model& result, const CompareOptions& options)
{
    const Comparison comparison = compareModels(task, original, result, options);
    SaveVerdict verdict{verdictOf(comparison, original, result), comparison.notes};
    if (comparison.samples > 0)
        verdict.notes.push_back(samplesText(comparison));
    if (comparison.isEqual())
        return verdict;
    const Difference largest =
        comparison.outcome == Comparison::Outcome::Different ? comparison.largest() : std::nullopt;
    throw Refusal(Diagnostic{cat(options.host.consumer ? cat("in ", options.host.consumer->name, ", ") : "",
                                 lowerCase(verdict.summary.substr(0, 1)), verdict.summary.substr(1),
                                 largest ? ", by " + briefNumber(*largest) : "",
                                 comparison.samples > 0 ? cat(", most for ", baseName(comparison.worstSample)) : ""),
                             remedyFor(comparison)});
}

/// Both models after one call, on the first inputs that the original runs.
struct CalledPair {
    CompareOptions options;
    std::optional<ModelPair> pair = {};
    /// If not, the result stands for both.
    bool hasOriginal = true;
};

void callOnce(RunTask& task, const Model& original, const Model& result, CalledPair& called)
{
    const CompareOptions& options = called.options;
    std::vector<Round> rounds;
    for (const std::string& sample : options.feeds.samples.empty() ? Words() : samplesIn(options.feeds.samples))
        rounds.push_back({{options.feeds.seed}, sample});
    for (const Trial& trial : rounds.empty() ? std::span(allTrials) : std::span<const Trial>())
        rounds.push_back({{options.feeds.seed, &trial}});
    std::exception_ptr firstFailure;
    const auto attempt = [&](const Model& first) {
        for (const Round& round : rounds) {
            try {
                if (&round == rounds.data())
                    called.pair.emplace(task, first, result, options.signature, options);
                if (called.pair)
                    called.pair->runFirst(round);
            } catch (const Error& error) {
                const auto* failure = dynamic_cast<const RunFailure*>(&error);
                if ((dynamic_cast<const FileError*>(&error) && round.sample.empty()) ||
                    dynamic_cast<const MissingRuntime*>(&error) ||
                    (failure && failure->kind() != RunFailure::Kind::Refused))
                    throw;
                if (&round == rounds.data())
                    firstFailure = std::current_exception();
                continue;
            }
            if (!called.pair)
                return false;
            std::ignore = called.pair->feedSecond(round);
            called.pair->runSecond(round);
            return true;
        }
        return false;
    };
    if (attempt(original))
        return;
    // The edit may be what mends it.
    called.hasOriginal = false;
    called.options.labels[0] = options.labels[1];
    if (!std::isinf(options.tolerance) || !attempt(result))
        std::rethrow_exception(firstFailure);
}

SaveVerdict verifyIn(RunTask& task, const Model& original, const Model& result, const CompareOptions& options)
{
    if (!std::isinf(options.tolerance))
        return requireEqual(task, original, result, options);
    CalledPair called{options};
    callOnce(task, result, result, called);
    return {"It runs", {}};
}

void verifyInLoaders(RunTask& task, const CalledPair& called, const std::string& path, Capabilities format,
                     Words& notes)
{
    for (const Loader loader : loadersOf(format)) {
        Difference difference;
        const std::optional<std::string> failure =
            failureIn([&] { difference = runInLoader(task, loader, path, called.pair->side(1)); });
        if (failure && called.hasOriginal && runsOriginal(task, loader, called.pair->side(0)))
            throw Refusal(cat(loaderName(loader), " does not run the result: ", *failure));
        if (failure)
            notes.push_back(cat("As with the original, ", loaderName(loader), " does not run it: ", *failure));
        else if (!std::isinf(called.options.tolerance) && !isWithin(difference, called.options.tolerance))
            throw Refusal(cat("the result gives other outputs in ", loaderName(loader)));
    }
}
} // namespace

SaveVerdict verifySaving(RunTask& task, const Model& opened, const SavePlan& plan, const CompareOptions& options)
{
    const Model original = withLayoutOf(plan.snapshot(), opened);
    const Format& format = *plan.saving().format.type;
    const std::string path = newPathFor(task, format);
    const Model saved = readBackCopy(plan, path, task.progress());
    const bool onlyRuns = std::isinf(options.tolerance);

    CalledPair called{options};
    called.options.host = {};
    SaveVerdict verdict = onlyRuns ? SaveVerdict{"It runs", {}} : requireEqual(task, original, saved, called.options);
    verdict.summary += " in TensorFlow";
    if (onlyRuns || !loadersOf(format.capabilities).empty()) {
        callOnce(task, original, saved, called);
        verifyInLoaders(task, called, path, format.capabilities, verdict.notes);
    }
    CompareOptions inConsumer = options;
    inConsumer.host.consumer = options.host.consumer ? options.host.consumer : findConsumer(format.key);
    if (const Runtime* consumer = inConsumer.host.consumer) {
        try {
            const std::string summary = verifyIn(task, original, saved, inConsumer).summary;
            verdict.summary += cat(", and in ", consumer->name, onlyRuns ? "" : summary.substr(summary.find(" (")));
        } catch (const MissingRuntime& missing) {
            verdict.notes.push_back(cat("It was not tried in ", consumer->name, ": ", missing.diagnostic().cause,
                                        ". Install that with `", missing.runtime().installCommand, "`."));
        }
    }
    return verdict;
}

SaveVerdict verifyConvertedFile(RunTask& task, const Model& opened, const Model& model, const std::string& file,
                                CompareOptions options)
{
    options.host = {runtimeOfFile(file), file};
    SaveVerdict verdict = verifyIn(task, withLayoutOf(model, opened), model, options);
    verdict.summary += cat(" in ", options.host.consumer->name);
    return verdict;
}
} // namespace graft
