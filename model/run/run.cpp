#include "model/run/run.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/run/loop_checks.h"
#include "model/run/samples.h"
#include "model/run/session.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
TensorInModel placeOf(const FlatModel& flat, Tensor tensor)
{
    const OpInModel source = flat.sourceOf(tensor.op).value_or(OpInModel());
    return {source.function, {source.op, tensor.port}};
}

/// `tensors` has producers first, so the first op with a NaN or an Inf has none among its inputs.
/// Returns the tensor that it starts at.
std::optional<Tensor> traceNonFinite(const FlatModel& flat, const SessionRun& run, std::span<const Tensor> tensors,
                                     RunResult& result)
{
    const Graph& graph = flat.graph();
    OpSet finite;
    OpSet spoiled;
    for (const Tensor tensor : tensors)
        if (const std::optional<Figures>& figures = run.figuresOf(tensor))
            (figures->isFinite() ? finite : spoiled).insert(tensor.op);
    const WalkLimits limits{.admits = [&](OpId id) { return spoiled.contains(id) || !finite.contains(id); }};
    for (const Tensor tensor : tensors) {
        const std::optional<Figures>& figures = run.figuresOf(tensor);
        if (!figures || figures->isFinite() || !flat.sourceOf(tensor.op))
            continue;
        const OpSet reached = intersection(walkForward(graph, {&tensor.op, 1}, limits), spoiled);
        // An infinite constant that goes no further is a bound, as of a clip.
        if (figures->nans == 0 && isConst(graph.op(tensor.op)) && !graph.uses(tensor).empty() && reached.size() == 1)
            continue;
        result.firstNonFinite = flat.sourceOf(tensor.op);
        for (const OpId id : reached.ids())
            if (const std::optional<OpInModel> source = flat.sourceOf(id))
                result.spoiled.insert(*source);
        return tensor;
    }
    return std::nullopt;
}

void noteTensors(const FlatModel& flat, const SessionRun& run, std::span<const Tensor> tensors, RunResult& result)
{
    for (const Tensor tensor : tensors)
        if (run.figuresOf(tensor) && flat.sourceOf(tensor.op))
            result.tensors.push_back({placeOf(flat, tensor), *run.figuresOf(tensor), run.valueOf(tensor)});
    const std::set<Tensor> observed(tensors.begin(), tensors.end());
    for (auto [argument, passed] : flat.arguments()) {
        while (!flat.sourceOf(passed.op) && !flat.graph().op(passed.op).inputs.empty())
            passed = flat.graph().op(passed.op).inputs[0];
        if (observed.contains(passed) && run.figuresOf(passed))
            result.arguments.push_back(
                {{argument.function, {argument.op, 0}}, *run.figuresOf(passed), run.valueOf(passed)});
    }
}

std::vector<OpTime> timesOf(const FlatModel& flat, const SessionRun& run)
{
    std::map<OpInModel, OpTime> sums;
    for (const auto& [id, microseconds] : run.microseconds) {
        sums[*flat.sourceOf(id)].microseconds += microseconds;
        for (OpId call = flat.callAround(id); call != noOp; call = flat.callAround(call))
            if (const std::optional<OpInModel> source = flat.sourceOf(call))
                sums[*source].microsecondsInCalls += microseconds;
    }
    std::vector<OpTime> times;
    times.reserve(sums.size());
    for (const auto& [op, time] : sums)
        times.push_back({op, time.microseconds, time.microsecondsInCalls});
    std::ranges::stable_sort(times, std::greater(), &OpTime::microseconds);
    return times;
}
} // namespace

std::string initialValuesNote(int count)
{
    return cat("For lack of stored values, ", counted(count, "variable"), count == 1 ? " has its" : " have their",
               " initial value", count == 1 ? "." : "s.");
}

RunResult runModel(RunTask& task, const Model& model, const RunOptions& options)
{
    constexpr std::int64_t mostElementsSent = 1 << 16;
    const Program program(model, options.signature, options.fetches, task.progress());
    std::vector<NamedTensor> outputs = options.fetches.empty() ? program.outputs() : std::vector<NamedTensor>();
    for (const std::string& name : options.fetches)
        outputs.push_back(program.findOutput(name, options.feeds.function));
    if (outputs.empty())
        throw Refusal("it has no output that can be run", {"name a tensor with", {"--fetch"}});
    std::vector<Tensor> fetches = tensorsOf(outputs);

    if (options.host.consumer && (options.all || options.profile))
        throw UsageError(cat(options.host.consumer->name, " shows neither inner tensors nor their times"),
                         {"leave out", {"--all", "--profile"}});
    RunResult result;
    Feeder feeder(task, program, {options.feeds.seed});
    for (const auto& [name, given] : givenFeeds(task, options.feeds))
        feeder.give(program.findInput(name, options.feeds.function), given);
    if (!options.feeds.samples.empty()) {
        const std::string first = samplesIn(options.feeds.samples)[0];
        for (const auto& [input, given] : readSample(task, program, feeder.openInputs(fetches), first))
            feeder.give(input, given);
        result.notes.push_back(cat("The results are those of the first sample, ", baseName(first), '.'));
    }
    const Feeds feeds = feeder.finish(fetches);
    // Those of a run that fails are the ones to look at.
    if (!options.feeds.toFile.empty())
        writeFeeds(task, feeds, options.feeds.toFile);
    const std::vector<Tensor> tensors =
        options.all ? program.tensorsComputedFor(fetches, fedTensors(feeds)) : std::vector<Tensor>();
    fetches.insert(fetches.end(), tensors.begin(), tensors.end());
    SessionRun run;
    try {
        run = loadIn(options.host, task, program, "first")
                  ->run(feeds, fetches, {.slot = "shown", .profiles = options.profile, .repeats = options.repeats});
    } catch (const RunFailure& failure) {
        throw blamingGuesses(failure, feeds);
    }

    result.milliseconds = run.milliseconds;
    for (const NamedTensor& output : outputs) {
        const std::optional<Figures>& figures = run.figuresOf(output.tensor);
        if (!figures && !options.fetches.empty())
            throw Refusal(cat(output.name, " has no value, because its branch was not taken"));
        if (!figures) {
            result.notes.push_back(cat(output.name, " has no value, because its branch was not taken."));
            continue;
        }
        const HeldValue& held = run.valueOf(output.tensor);
        const bool isSmall = elementCount(figures->dims).value_or(0) <= mostElementsSent;
        result.outputs.push_back({output.name, placeOf(program.flat(), output.tensor), *figures, held,
                                  isSmall ? fetchValue(task, held) : nullptr});
    }
    noteTensors(program.flat(), run, tensors, result);
    if (const std::optional<Tensor> first = traceNonFinite(program.flat(), run, tensors, result)) {
        if (const std::optional<OpInModel> inner = firstNonFiniteInLoop(task, program, feeds, *first)) {
            result.firstNonFinite = inner;
            result.spoiled.insert(*inner);
        }
    }
    result.times = timesOf(program.flat(), run);
    if (run.initialValues > 0)
        result.notes.push_back(initialValuesNote(run.initialValues));
    return result;
}
} // namespace graft
