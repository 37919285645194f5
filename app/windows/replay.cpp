#include "app/windows/replay.h"

#include "app/windows/journal_base.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/platform/files.h"
#include "model/state/bindings.h"
#include "model/steps/step_table.h"

namespace graft {
namespace {
/// The base of the first release: a graph whose companion files are still the source's.
std::optional<ReplayStart> graphOnlyBase(const JournalRecord& record)
{
    const std::string path = QDir(record.folder).filePath(journalBaseName).toStdString();
    const FileStamp stamp = FileStamp::of(path);
    if (!stamp.exists())
        return std::nullopt;
    return ReplayStart{{path, record.source.format, stamp}, 0, record.source.path};
}

/// Those that are as the steps found them, best first.
std::vector<ReplayStart> soundStarts(const JournalRecord& record)
{
    std::vector<ReplayStart> starts;
    if (const auto base = findBase(record.folder); base && base->isUnchanged())
        starts.push_back({*base, 0, record.source.path});
    else if (record.source.isUnchanged())
        starts.push_back({record.source, 0, record.source.path});
    else if (const auto graph = graphOnlyBase(record); graph && record.source.hasSameCompanions())
        starts.push_back(*graph);
    if (record.savedIndex >= 0 && record.savedIndex <= record.index && record.current.isUnchanged())
        starts.push_back({record.current, record.savedIndex, record.current.path});
    return starts;
}

ReplayStart startOfLastResort(const JournalRecord& record)
{
    const FileState now{record.source.path, record.source.format, FileStamp::of(record.source.path)};
    return graphOnlyBase(record).value_or(ReplayStart{now, 0, now.path});
}

Model readReplayStart(const JournalRecord& record, const ReplayStart& start, const Progress& progress)
{
    const Format* format = start.file.format.type;
    const bool keepsChoice = format == record.source.format.type && format->holdsSeveralGraphs;
    const LoadOptions options{.choice = keepsChoice ? std::optional(record.choice) : std::nullopt,
                              .member = record.member};
    if (const auto graph = graphOnlyBase(record); graph && graph->file.path == start.file.path) {
        Model model = parseModel(readFile(start.file.path, progress), graphFileAt(start.origin), options, progress);
        holdCompanions(model, progress);
        return model;
    }
    Model model = loadModel(start.file.path, options, progress);
    model.origin.path = graphFileAt(start.origin);
    model.origin.holder.path = start.origin;
    model.sources = {std::make_shared<const Source>(Source{start.origin})};
    noteAsOpened(model);
    return model;
}

Replay replayFrom(const JournalRecord& record, const ReplayStart& start, const Progress& progress)
{
    Replay result{{readReplayStart(record, start, progress)}, start};
    PastWork& work = result.work;
    Model model = work.start;
    try {
        for (const auto& [gesture, weights] : std::span(record.gestures).subspan(start.index)) {
            const bool force = gesture.options.force;
            work.gestures.push_back({runSteps(allSteps(), model, gesture.steps, {{}, force, false}, progress), force});
            model = withOutcomes(std::move(model), work.gestures.back().outcomes);
        }
    } catch (const Error& error) {
        result.failure = error.diagnostic();
    }
    const int count = std::ssize(work.gestures);
    const bool isFileAsKnown = record.current.isUnchanged();
    const bool isFileJustRead = start.file.path == record.current.path;
    result.isWhole = start.index + count >= record.index;
    work.index = std::min(record.index - start.index, count);
    work.savedIndex = isFileAsKnown && record.savedIndex >= start.index && record.savedIndex <= start.index + count
                          ? record.savedIndex - start.index
                          : -1;
    work.stamp = isFileAsKnown || isFileJustRead ? FileStamp::of(record.current.path) : record.current.stamp;
    return result;
}
} // namespace

std::vector<std::string> outdatedInputs(const JournalRecord& record)
{
    const std::vector<ReplayStart> starts = soundStarts(record);
    std::vector<std::string> paths;
    if (starts.empty())
        paths.push_back(record.source.path);
    for (const RecordedGesture& recorded : std::span(record.gestures).subspan(starts.empty() ? 0 : starts[0].index))
        for (const FileState& file : recorded.weights)
            if (!file.isUnchanged())
                paths.push_back(file.path);
    return paths;
}

Replay replay(const JournalRecord& record, const Progress& progress)
{
    const std::vector<ReplayStart> starts = soundStarts(record);
    Replay first = replayFrom(record, starts.empty() ? startOfLastResort(record) : starts[0], progress);
    if (first.isWhole || starts.size() < 2)
        return first;
    Replay second = replayFrom(record, starts[1], progress);
    return second.isWhole ? std::move(second) : std::move(first);
}
} // namespace graft
