#include "model/run/compare.h"

#include "model/base/text.h"
#include "model/edit/run_steps.h"
#include "model/graph/names.h"
#include "model/run/pairing.h"
#include "model/run/run.h"
#include "model/run/run_failure.h"
#include "model/state/bindings.h"
#include "model/steps/step_table.h"
#include "model/walk/walk.h"

#include <QJsonArray>

#include <ranges>

// The first model runs first, and the second is fed from what that run left in the child. Only if outputs differ is
// more done: the first runs again, to see whether it agrees with itself, and then both run with every tensor fetched.

namespace graft {
namespace {
std::optional<Input> inputIfThere(const Program& program, const std::string& name, const std::string& function)
{
    try {
        return program.findInput(name, function);
    } catch (const Refusal&) {
        return std::nullopt;
    }
}
} // namespace

/// What is paired, and what the second model is to be fed.
class Comparer::Plan {
public:
    Plan(PythonTask& task, const Program& first, const Program& second, std::uint64_t seed)
        : feeders{Feeder(task, first, seed), Feeder(task, second, seed)}
        , secondInputs(feeders[1].openInputs(tensorsOf(second.outputs())))
        , pairing(first, second, secondInputs)
    {
    }

    std::array<Feeder, 2> feeders;
    std::vector<Input> secondInputs;
    Pairing pairing;
    /// What the user gave for a paired input of the second, for the case that the first's value does not fit it.
    std::multimap<Tensor, Given> givenToSecond;
    Words unsharedInputs;
};

Difference Comparison::largest() const
{
    double largest = 0;
    for (const OutputDifference& output : outputs) {
        if (!output.difference)
            return std::nullopt;
        largest = std::max(largest, *output.difference);
    }
    return largest;
}

Comparer::Comparer(PythonTask& task, const Model& first, const Model& second, CompareOptions options)
    : m_task(task)
    , m_options(std::move(options))
    , m_sides{Side{Program(first, m_options.signature, {}, task.progress())},
              Side{Program(second, m_options.signature, {}, task.progress())}}
    , m_plan(std::make_unique<Plan>(task, m_sides[0].program, m_sides[1].program, m_options.feeds.seed))
{
    if (m_plan->pairing.outputs().empty())
        throw UsageError(cat("no output of ", m_options.labels[1], " can be paired with one of ", m_options.labels[0],
                             ", by key or by name"));
}

Comparer::~Comparer() = default;

SessionRun Comparer::run(int which, const char* slot, std::span<const Tensor> fetches)
{
    try {
        return runSession(m_task, m_sides[which].program, slot, m_sides[which].feeds, fetches);
    } catch (const RunFailure& failure) {
        RunFailure labelled(failure.kind(), failure.within(cat("in ", m_options.labels[which], ", ")),
                            which == 1 ? failure.op() : std::nullopt);
        labelled.untrusted = failure.untrusted;
        throw RunFailure(labelled);
    }
}

void Comparer::runFirst()
{
    const Program& first = m_sides[0].program;
    auto& [firstFeeder, secondFeeder] = m_plan->feeders;
    const std::map<Tensor, Tensor>& paired = m_plan->pairing.inputs();
    for (const auto& [name, given] : givenFeeds(m_task, m_options.feeds)) {
        const std::string& function = m_options.feeds.function;
        const std::optional<Input> inSecond = inputIfThere(m_sides[1].program, name, function);
        std::optional<Input> inFirst = inSecond ? inputIfThere(first, name, function) : first.findInput(name, function);
        if (inSecond && paired.contains(inSecond->tensor)) {
            m_plan->givenToSecond.emplace(inSecond->tensor, given);
            if (!inFirst)
                inFirst = first.asInput(paired.at(inSecond->tensor));
        } else if (inSecond) {
            secondFeeder.give(*inSecond, given);
        }
        if (inFirst)
            firstFeeder.give(*inFirst, given);
    }

    std::vector<Tensor> fetches;
    for (const OutputPair& pair : m_plan->pairing.outputs())
        fetches.push_back(pair.inFirst);
    for (const Input& input : m_plan->secondInputs) {
        if (!paired.contains(input.tensor))
            continue;
        fetches.push_back(paired.at(input.tensor));
        firstFeeder.suggestShape(first.asInput(fetches.back()), input.shape);
    }
    m_sides[0].feeds = firstFeeder.finish(fetches);
    if (!m_options.feeds.toFile.empty())
        writeFeeds(m_task, m_sides[0].feeds, m_options.feeds.toFile);
    m_sides[0].run = run(0, "first", fetches);
}

void Comparer::runSecond()
{
    Feeder& feeder = m_plan->feeders[1];
    const SessionRun& firstRun = m_sides[0].run;
    for (const Input& input : m_plan->secondInputs) {
        const auto pair = m_plan->pairing.inputs().find(input.tensor);
        const std::optional<Figures> figures =
            pair == m_plan->pairing.inputs().end() ? std::nullopt : firstRun.figuresOf(pair->second);
        // Where neither is fed, each has its own default.
        if (input.hasDefault && figures && !m_sides[0].feeds.contains(pair->second) &&
            m_sides[0].program.asInput(pair->second).hasDefault)
            continue;
        if (figures && accepts(input.dtype, figures->dtype) && compatible(input.shape, figures->dims)) {
            feeder.give(input, firstRun.valueOf(pair->second));
            continue;
        }
        for (auto [given, end] = m_plan->givenToSecond.equal_range(input.tensor); given != end; ++given)
            feeder.give(input, given->second);
        if (!input.hasDefault)
            m_plan->unsharedInputs.push_back(input.name);
    }
    std::vector<Tensor> fetches = tensorsOf(m_sides[1].program.outputs());
    for (const OutputPair& pair : m_plan->pairing.outputs())
        fetches.push_back(pair.inSecond);
    m_sides[1].feeds = feeder.finish(fetches);
    m_sides[1].run = run(1, "second", fetches);
}

/// Compares the first model's tensors with those of side `which`, and finds where the `differing` outputs start to.
void Comparer::compareTensors(int which, const std::vector<Tensor>& differing, Comparison& comparison)
{
    const auto computed = [&](const Side& side) {
        return side.program.tensorsComputedFor(side.run.fetches, fedTensors(side.feeds));
    };
    const std::vector<Tensor> all = computed(m_sides[0]);
    const std::set<Tensor> inFirst(all.begin(), all.end());
    std::array<std::vector<Tensor>, 2> fetches;
    for (const Tensor tensor : computed(m_sides[which])) {
        const std::optional<Tensor> partner = which == 0 ? tensor : m_plan->pairing.partnerOf(tensor);
        if (partner && inFirst.contains(*partner)) {
            fetches[0].push_back(*partner);
            fetches[1].push_back(tensor);
        }
    }
    for (const OutputPair& pair : m_plan->pairing.outputs()) {
        fetches[0].push_back(pair.inFirst);
        fetches[1].push_back(which == 0 ? pair.inFirst : pair.inSecond);
    }
    const std::array runs{run(0, "first in full", fetches[0]), run(which, "second in full", fetches[1])};
    std::vector<std::pair<HeldValue, HeldValue>> pairs;
    pairs.reserve(fetches[0].size());
    for (std::size_t index = 0; index < fetches[0].size(); ++index)
        pairs.emplace_back(runs[0].valueOf(fetches[0][index]), runs[1].valueOf(fetches[1][index]));
    const std::vector<Difference> differences = differencesOf(m_task, pairs);
    m_task.ask("forget", {{"slots", QJsonArray{runs[0].slot, runs[1].slot}}});

    const FlatModel& flat = m_sides[which].program.flat();
    std::map<Tensor, Difference> byTensor;
    for (std::size_t index = 0; index < differences.size(); ++index)
        byTensor[fetches[1][index]] = differences[index];
    // A difference that a later op makes good again, as when a batch norm is folded, is not what is looked for.
    WalkLimits limits{.stops = fedTensors(m_sides[which].feeds)};
    for (const auto& [tensor, difference] : byTensor) {
        if (isWithin(difference, m_options.tolerance))
            limits.stops.insert(tensor);
        if (const std::optional<OpInModel> source = flat.sourceOf(tensor.op);
            source && which == 1 && runs[1].figuresOf(tensor))
            comparison.tensors.emplace_back(TensorInModel{source->function, {source->op, tensor.port}}, difference);
    }
    std::vector<OpId> seeds(differing.size());
    std::ranges::transform(differing, seeds.begin(), &Tensor::op);
    const OpSet suspects = walkBackward(flat.graph(), seeds, limits);
    for (const Tensor tensor : fetches[1]) {
        if (suspects.contains(tensor.op) && !isWithin(byTensor[tensor], m_options.tolerance) &&
            flat.sourceOf(tensor.op)) {
            comparison.firstDifference = flat.sourceOf(tensor.op);
            return;
        }
    }
}

void Comparer::addNotes(Comparison& comparison) const
{
    const auto& [first, second] = m_options.labels;
    for (int which = 0; which < 2; ++which)
        if (const Words& lone = m_plan->pairing.loneOutputs()[which]; !lone.empty())
            comparison.notes.push_back(cat("Only ", m_options.labels[which], " has ", listSome(lone), '.'));
    for (const OutputPair& pair : m_plan->pairing.outputs())
        if (pair.hasMoved)
            comparison.notes.push_back(cat(pair.name, " is no longer the same output. It is compared with ",
                                           m_sides[0].program.flat().describe(pair.inFirst.op), " of ", first, '.'));
    if (!m_plan->unsharedInputs.empty())
        comparison.notes.push_back(cat("No value of ", first, " fits ", listSome(m_plan->unsharedInputs), " of ",
                                       second, ", so the two had different inputs."));
    if (const int count = std::max(m_sides[0].run.initialValues, m_sides[1].run.initialValues); count > 0)
        comparison.notes.push_back(initialValuesNote(count));
    for (const OutputPair& pair : m_plan->pairing.outputs())
        if (const std::optional<Figures>& figures = m_sides[0].run.figuresOf(pair.inFirst);
            figures && figures->nans > 0)
            comparison.notes.push_back(cat("In ", first, ", ", pair.name, " holds NaN, which hides differences."));
}

Comparison Comparer::compare()
{
    const std::vector<OutputPair>& outputs = m_plan->pairing.outputs();
    const auto differencesFrom = [&](const SessionRun& other, Tensor OutputPair::* tensor,
                                     std::vector<Tensor>& differing) {
        std::vector<std::pair<HeldValue, HeldValue>> pairs;
        pairs.reserve(outputs.size());
        for (const OutputPair& pair : outputs)
            pairs.emplace_back(m_sides[0].run.valueOf(pair.inFirst), other.valueOf(pair.*tensor));
        const std::vector<Difference> differences = differencesOf(m_task, pairs);
        for (std::size_t index = 0; index < outputs.size(); ++index)
            if (!isWithin(differences[index], m_options.tolerance))
                differing.push_back(outputs[index].*tensor);
        return differences;
    };
    Comparison comparison;
    std::vector<Tensor> differing;
    for (std::size_t index = 0;
         const Difference difference : differencesFrom(m_sides[1].run, &OutputPair::inSecond, differing))
        comparison.outputs.push_back({outputs[index++].name, difference});
    comparison.isEqual = differing.empty();
    addNotes(comparison);

    std::vector<Tensor> unsteady;
    if (!comparison.isEqual)
        differencesFrom(run(0, "first again", m_sides[0].run.fetches), &OutputPair::inFirst, unsteady);
    comparison.differsFromItself = !unsteady.empty();
    if (comparison.differsFromItself)
        compareTensors(0, unsteady, comparison);
    else if (!comparison.isEqual || m_options.all)
        compareTensors(1, differing, comparison);
    return comparison;
}

Model withLayoutOf(const Model& edited, Model original)
{
    const std::size_t done = stateEditsOf(original).channelsFirst.size();
    const Words names = stateEditsOf(edited).channelsFirst;
    for (const std::string& name : names | std::views::drop(done)) {
        try {
            original = withOutcomes(original, runSteps(allSteps(), original, {{{"channels-first", "--", name}}}));
        } catch (const Refusal&) {
            continue; // Only the edited model has it.
        }
    }
    return original;
}

Comparison compareModels(PythonTask& task, const Model& first, const Model& second, const CompareOptions& options)
{
    const Model likeSecond = withLayoutOf(second, first);
    Comparer comparer(task, likeSecond, second, options);
    comparer.runFirst();
    comparer.runSecond();
    return comparer.compare();
}

std::string verdictOf(const Comparison& comparison, const Model& first, const Model& second)
{
    if (comparison.isEqual)
        return cat("Outputs unchanged (", briefNumber(*comparison.largest(), 1), ')');
    const std::optional<OpInModel>& op = comparison.firstDifference;
    const Model& model = comparison.differsFromItself ? first : second;
    const std::string from = op ? cat(" from ", opName(model.graph(op->function), op->op), " on") : "";
    return comparison.differsFromItself ? "The model differs from itself between runs" + from : "Outputs differ" + from;
}
} // namespace graft
