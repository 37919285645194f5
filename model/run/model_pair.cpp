#include "model/run/model_pair.h"

#include "model/base/text.h"
#include "model/run/feed_values.h"
#include "model/run/samples.h"
#include "model/shapes/dims.h"

#include <ranges>

namespace graft {
namespace {
std::optional<Input> inputIfThere(const Program& program, const std::string& name, const std::string& function)
try {
    return program.findInput(name, function);
} catch (const Refusal&) {
    return std::nullopt;
}

Shape withOpenBatch(Shape shape)
{
    if (shape && !shape->empty())
        shape->front() = unknownDim;
    return shape;
}

std::int64_t firstSizeOf(const Shape& shape)
{
    return shape && !shape->empty() ? shape->front() : unknownDim;
}
} // namespace

ModelPair::ModelPair(RunTask& task, const Model& first, const Model& second, const std::string& signature,
                     const CompareOptions& options)
    : m_task(task)
    , m_options(options)
    , m_sides{Side{Program(first, signature, {}, task.progress())},
              Side{Program(second, isStandIn(second) ? "" : signature, {}, task.progress())}}
    , m_secondInputs(Feeder(task, m_sides[1].program, {}).openInputs(tensorsOf(m_sides[1].program.outputs())))
    , m_pairing(m_sides[0].program, m_sides[1].program, m_secondInputs)
{
    if (m_pairing.outputs().empty())
        throw UsageError(cat("no output of ", options.labels[1], " can be paired with one of ", options.labels[0],
                             ", by key or by name"));
    m_given = givenFeeds(task, options.feeds);
    // What was given for the default signature may mean nothing to another.
    if (signature != options.signature)
        std::erase_if(m_given, [&](const auto& each) {
            return std::ranges::count(m_sides[0].program.inputs(), each.first, &Input::name) == 0;
        });
    for (const Input& input : m_secondInputs) {
        const auto pair = m_pairing.inputs().find(input.tensor);
        const auto& own = m_sides[0].program.inputs();
        const auto theirs =
            pair == m_pairing.inputs().end() ? own.end() : std::ranges::find(own, pair->second, &Input::tensor);
        const std::int64_t batch = theirs == own.end() ? unknownDim : firstSizeOf(theirs->shape);
        const std::int64_t wanted = firstSizeOf(input.shape);
        if (batch > 0 && wanted != batch && wanted != 0 && input.shape && (batch == 1 || wanted > 0) &&
            compatible(withOpenBatch(theirs->shape), input.shape)) {
            m_rebatched.insert(input.tensor);
            m_firstBatch = batch;
        }
    }
}

SessionRun ModelPair::call(int which, LoadedModel& model, const Feeds& feeds, std::span<const Tensor> fetches,
                           const CallOptions& options)
try {
    return model.run(feeds, fetches, options);
} catch (const RunFailure& failure) {
    RunFailure labelled(failure.kind(), failure.within(cat("in ", m_options.labels[which], ", ")),
                        which == 1 ? failure.op() : std::nullopt);
    labelled.untrusted = failure.untrusted;
    throw RunFailure(labelled);
}

Feeds ModelPair::feedsOfFirst(const Round& round, int example, std::vector<Tensor>& fetches)
{
    constexpr int variationsPerCall = 16;
    const Program& first = m_sides[0].program;
    const std::map<Tensor, Tensor>& paired = m_pairing.inputs();
    Draw draw = round.draw;
    draw.variation = round.call * variationsPerCall;
    Feeder feeder(m_task, first, draw);
    // A flag that the second lacks has been pinned, most likely to false.
    for (const Input& input : first.inputs())
        if (isFlag(input) && std::ranges::count(std::views::values(paired), input.tensor) == 0)
            feeder.setDraw(input.tensor, {draw.seed});
    for (const auto& [name, given] : m_given) {
        const std::string& function = m_options.feeds.function;
        const std::optional<Input> inSecond = inputIfThere(m_sides[1].program, name, function);
        std::optional<Input> inFirst = inSecond ? inputIfThere(first, name, function) : first.findInput(name, function);
        if (!inFirst && paired.contains(inSecond->tensor))
            inFirst = first.asInput(paired.at(inSecond->tensor));
        if (inFirst)
            feeder.give(*inFirst, given);
    }
    fetches.clear();
    for (const OutputPair& pair : m_pairing.outputs())
        fetches.push_back(pair.inFirst);
    draw.variation += example;
    for (const Input& input : m_secondInputs) {
        if (!paired.contains(input.tensor))
            continue;
        fetches.push_back(paired.at(input.tensor));
        feeder.suggestShape(first.asInput(fetches.back()),
                            m_rebatched.contains(input.tensor) ? withOpenBatch(input.shape) : input.shape);
        if (m_rebatched.contains(input.tensor))
            feeder.setDraw(fetches.back(), draw);
    }
    if (!round.sample.empty())
        for (const auto& [input, given] : readSample(m_task, first, feeder.openInputs(fetches), round.sample))
            feeder.give(input, given);
    return feeder.finish(fetches);
}

void ModelPair::runFirst(const Round& round)
{
    constexpr std::int64_t mostDistinctExamples = 3;
    Side& first = m_sides[0];
    if (!m_loaded[0])
        m_loaded[0] = loadInTensorFlow(m_task, first.program, "first");
    std::vector<Tensor> fetches;
    first.feeds = feedsOfFirst(round, 0, fetches);
    first.run =
        call(0, *m_loaded[0], first.feeds, fetches, {.slot = "first", .continues = round.call > 0, .digests = true});
    m_otherExamples.clear();
    if (!isRebatched())
        return;
    const std::int64_t fixed = firstSizeOf(m_sides[1].program.asInput(*m_rebatched.begin()).shape);
    m_secondBatch = fixed > 0 ? fixed : round.draw.trial->examples;
    for (int example = 1; m_firstBatch == 1 && example < std::min(m_secondBatch, mostDistinctExamples); ++example) {
        const Feeds feeds = feedsOfFirst(round, example, fetches);
        m_otherExamples.push_back(call(0, *m_loaded[0], feeds, fetches, {cat("example ", example)}));
    }
}

HeldValue ModelPair::rebatched(Tensor inFirst) const
{
    std::vector<std::pair<HeldValue, int>> rows;
    for (std::int64_t row = 0; row < m_secondBatch; ++row) {
        const std::size_t call = row % (m_otherExamples.size() + 1);
        rows.emplace_back((call == 0 ? m_sides[0].run : m_otherExamples[call - 1]).valueOf(inFirst),
                          row % m_firstBatch);
    }
    return HeldValue(rows);
}

Words ModelPair::feedSecond(const Round& round)
{
    const Side& first = m_sides[0];
    const Program& second = m_sides[1].program;
    Feeder feeder(m_task, second, round.draw);
    Words unshared;
    std::multimap<Tensor, const Given*> given;
    for (const auto& [name, value] : m_given) {
        const std::optional<Input> input = inputIfThere(second, name, m_options.feeds.function);
        if (input && m_pairing.inputs().contains(input->tensor))
            given.emplace(input->tensor, &value);
        else if (input)
            feeder.give(*input, value);
    }
    const std::vector<Input> open = feeder.openInputs(tensorsOf(second.outputs()));
    for (const Input& input : m_secondInputs) {
        const auto pair = m_pairing.inputs().find(input.tensor);
        const std::optional<Figures> figures =
            pair == m_pairing.inputs().end() ? std::nullopt : first.run.figuresOf(pair->second);
        const auto fed = figures ? first.feeds.find(pair->second) : first.feeds.end();
        // Where neither is fed, each has its own default.
        if (input.hasDefault && figures && fed == first.feeds.end() && first.program.asInput(pair->second).hasDefault)
            continue;
        const bool hasDtype = figures && (accepts(input.dtype, figures->dtype));
        if (hasDtype && m_rebatched.contains(input.tensor)) {
            feeder.give(input, rebatched(pair->second));
        } else if (hasDtype && compatible(input.shape, figures->dims)) {
            feeder.give(input, fed == first.feeds.end() ? first.run.valueOf(pair->second) : fed->second.value);
        } else {
            for (auto [each, end] = given.equal_range(input.tensor); each != end; ++each)
                feeder.give(input, *each->second);
            if (!input.hasDefault && !given.contains(input.tensor) &&
                std::ranges::count(open, input.tensor, &Input::tensor) > 0)
                unshared.push_back(input.name);
        }
    }
    std::vector<Tensor> fetches = tensorsOf(second.outputs());
    for (const OutputPair& pair : m_pairing.outputs())
        fetches.push_back(pair.inSecond);
    m_sides[1].feeds = feeder.finish(fetches);
    return unshared;
}

void ModelPair::runSecond(const Round& round)
{
    Side& second = m_sides[1];
    const bool isFirstCall = !m_loaded[1];
    if (isFirstCall)
        m_loaded[1] = loadIn(m_options.host, m_task, second.program, "second");
    std::vector<Tensor> fetches = tensorsOf(second.program.outputs());
    for (const OutputPair& pair : m_pairing.outputs())
        fetches.push_back(pair.inSecond);
    // The timed calls change the state, so they come by themselves.
    const std::optional<double> milliseconds =
        isFirstCall && m_options.repeats > 0
            ? call(1, *m_loaded[1], second.feeds, fetches, {.slot = "second", .repeats = m_options.repeats})
                  .milliseconds
            : second.run.milliseconds;
    second.run = call(1, *m_loaded[1], second.feeds, fetches, {.slot = "second", .continues = round.call > 0});
    second.run.milliseconds = milliseconds;
}

std::vector<Gap> ModelPair::gaps()
{
    std::vector<std::pair<HeldValue, HeldValue>> pairs;
    for (const OutputPair& pair : m_pairing.outputs()) {
        const auto hasBatch = [](const std::optional<Figures>& figures, std::int64_t batch) {
            return figures && firstSizeOf(figures->dims) == batch;
        };
        const bool isByExample = isRebatched() && hasBatch(m_sides[0].run.figuresOf(pair.inFirst), m_firstBatch) &&
                                 hasBatch(m_sides[1].run.figuresOf(pair.inSecond), m_secondBatch);
        pairs.emplace_back(isByExample ? rebatched(pair.inFirst) : m_sides[0].run.valueOf(pair.inFirst),
                           m_sides[1].run.valueOf(pair.inSecond));
    }
    return gapsBetween(m_task, pairs);
}

std::vector<Gap> ModelPair::gapsOfFirstToItself(const Round& round)
{
    SessionRun again;
    for (Round earlier{round.draw, round.sample}; earlier.call <= round.call; ++earlier.call) {
        std::vector<Tensor> fetches;
        const Feeds feeds = feedsOfFirst(earlier, 0, fetches);
        again = call(0, *m_loaded[0], feeds, fetches, {.slot = "first again", .continues = earlier.call > 0});
    }
    std::vector<std::pair<HeldValue, HeldValue>> pairs;
    for (const OutputPair& pair : m_pairing.outputs())
        pairs.emplace_back(m_sides[0].run.valueOf(pair.inFirst), again.valueOf(pair.inFirst));
    return gapsBetween(m_task, pairs);
}

std::vector<Input> ModelPair::sharedGuesses() const
{
    std::vector<Input> guesses;
    for (const auto& [tensor, feed] : m_sides[0].feeds)
        if (const Input input = m_sides[0].program.asInput(tensor);
            feed.isMadeUp && (!isFlag(input) || std::ranges::count(std::views::values(m_pairing.inputs()), tensor) > 0))
            guesses.push_back(input);
    return guesses;
}

SessionRun ModelPair::runInFull(int which, const std::string& slot, std::span<const Tensor> fetches)
{
    return call(which, *loadInTensorFlow(m_task, m_sides[which].program, "in full"), m_sides[which].feeds, fetches,
                {slot});
}
} // namespace graft
