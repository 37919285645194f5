#include "model/run/compare.h"

#include "model/base/text.h"
#include "model/edit/run_steps.h"
#include "model/edit/twins.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/run/feed_values.h"
#include "model/run/first_difference.h"
#include "model/run/run.h"
#include "model/run/samples.h"
#include "model/state/bindings.h"
#include "model/steps/step_table.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

#include <QJsonArray>

#include <cmath>
#include <numeric>
#include <ranges>

// Trials end at the first that shows a difference. Only then is more done: the first model runs again, to see whether
// it agrees with itself, and the place where the two part is looked for.

namespace graft {
namespace {
using Outcome = Comparison::Outcome;

/// Whether the trial would give these inputs anything that the trials before it have not.
bool isOfUse(const Trial& trial, const std::vector<Input>& guesses)
{
    const auto flags = std::ranges::count_if(guesses, isFlag);
    const auto hasIntegers = [](const Input& input) {
        return elementKind(input.dtype) == ElementKind::Signed || elementKind(input.dtype) == ElementKind::Unsigned;
    };
    if (trial.flags != Trial::Flags::False)
        return flags > (trial.flags == Trial::Flags::Mixed ? 1 : 0);
    return trial.integers > 2 ? std::ranges::any_of(guesses, hasIntegers) : flags < std::ssize(guesses);
}

/// Compares one signature.
class Comparer {
public:
    Comparer(RunTask& task, const Model& first, const Model& second, const std::string& signature,
             const CompareOptions& options)
        : m_pair(task, first, second, signature, options)
        , m_options(options)
        , m_seen(m_pair.pairing().outputs().size())
    {
        constexpr int callsWithState = 3;
        for (const OutputPair& output : m_pair.pairing().outputs())
            m_result.outputs.push_back({output.name});
        for (const int which : {0, 1})
            if (const Program& program = m_pair.side(which).program;
                !m_pair.isRebatched() && writesState(program, tensorsOf(program.outputs())))
                m_calls = callsWithState;
    }

    Comparison run(bool takesSamples)
    {
        if (takesSamples)
            runSamples();
        else
            runTrials();
        if (m_result.isEqual() && m_options.all && m_pair.hasEqualBatches())
            findFirstDifference(m_pair, 1, m_pair.gaps(), m_result);
        m_result.milliseconds = m_pair.side(1).run.milliseconds;
        addNotes();
        return std::move(m_result);
    }

private:
    /// What the calls of one round gave. It ends at the first that differs.
    struct Finding {
        Round round;
        std::vector<Gap> gaps = {};
        Words unshared = {};

        [[nodiscard]] Difference largest() const
        {
            return std::accumulate(gaps.begin(), gaps.end(), Difference(0),
                                   [](Difference worst, const Gap& gap) { return worseOf(worst, gap.difference); });
        }
    };

    /// Nothing if the first model does not run it, or if the second cannot take it as it took the rounds before.
    std::optional<Finding> attempt(Round round)
    {
        std::optional<Finding> finding;
        for (; round.call < m_calls && (!finding || isWithin(finding->largest(), m_options.tolerance)); ++round.call) {
            try {
                m_pair.runFirst(round);
            } catch (const RunFailure& failure) {
                if (failure.kind() != RunFailure::Kind::Refused)
                    throw;
                saveFeeds(!m_failure && m_roundsRun == 0);
                m_failure = m_failure.value_or(blamingGuesses(failure, m_pair.side(0).feeds));
                m_lastFailure = failure.what();
                return finding;
            }
            Words unshared = m_pair.feedSecond(round);
            if (!unshared.empty() && m_roundsRun > 0 && !m_hasUnshared)
                return std::nullopt;
            m_hasUnshared = !unshared.empty();
            saveFeeds(m_roundsRun++ == 0);
            m_pair.runSecond(round);
            std::vector<Gap> gaps = m_pair.gaps();
            for (std::size_t at = 0; finding && at < gaps.size(); ++at)
                gaps[at].difference = worseOf(gaps[at].difference, finding->gaps[at].difference);
            finding = Finding{round, std::move(gaps), std::move(unshared)};
            noteEvidence();
        }
        return finding;
    }

    void saveFeeds(bool isDue)
    {
        if (isDue && !m_options.feeds.toFile.empty())
            writeFeeds(m_pair.task(), m_pair.side(0).feeds, m_options.feeds.toFile);
    }

    void take(const Finding& finding)
    {
        for (std::size_t at = 0; at < finding.gaps.size(); ++at)
            m_result.outputs[at].difference = worseOf(m_result.outputs[at].difference, finding.gaps[at].difference);
    }

    void runTrials()
    {
        std::vector<Input> guesses;
        for (const Trial& trial : allTrials) {
            const bool isPlain = &trial == allTrials.data();
            if (!isPlain && !isOfUse(trial, guesses))
                continue;
            const std::optional<Finding> finding = attempt({{m_options.feeds.seed, &trial}});
            if (isPlain)
                guesses = m_pair.sharedGuesses();
            if (finding && !isWithin(finding->largest(), m_options.tolerance) && !explain(*finding))
                continue;
            if (finding)
                take(*finding);
            if (!m_result.isEqual()) {
                m_result.occasion =
                    cat(isPlain ? "" : trial.name,
                        finding->round.call == 0 ? "" : cat(isPlain ? "" : ", in ", "call ", finding->round.call + 1));
                return;
            }
        }
        if (m_roundsRun == 0)
            throw RunFailure(*m_failure);
        m_result.culprits = outputsWithoutEvidence(guesses);
        if (!m_result.culprits.empty())
            m_result.outcome = Outcome::NoEvidence;
    }

    void runSamples()
    {
        Words unfit;
        std::optional<Finding> worst;
        std::vector<std::pair<double, int>> agreements(m_result.outputs.size());
        for (const std::string& path : samplesIn(m_options.feeds.samples)) {
            std::optional<Finding> finding;
            try {
                finding = attempt({{m_options.feeds.seed}, path});
            } catch (const RunFailure&) {
                throw;
            } catch (const MissingRuntime&) {
                throw;
            } catch (const Error& error) {
                m_lastFailure = error.what();
            }
            if (!finding) {
                unfit.push_back(
                    cat(baseName(path), " (", std::exchange(m_lastFailure, "the other model cannot take it"), ')'));
                continue;
            }
            ++m_result.samples;
            take(*finding);
            for (std::size_t at = 0; at < agreements.size(); ++at)
                if (const std::optional<double> share = finding->gaps[at].agreement)
                    agreements[at] = {agreements[at].first + *share, agreements[at].second + 1};
            if (!worst || (worst->largest() && !isWithin(finding->largest(), *worst->largest())))
                worst = finding;
        }
        if (!unfit.empty())
            m_result.notes.push_back(unfitSamplesNote(unfit, m_result.samples));
        for (std::size_t at = 0; at < agreements.size(); ++at)
            if (agreements[at].second > 0)
                m_result.outputs[at].agreement = agreements[at].first / agreements[at].second;
        m_result.worstSample = worst->round.sample;
        if (!isWithin(worst->largest(), m_options.tolerance))
            explain(attempt({worst->round.draw, worst->round.sample}).value_or(*worst));
    }

    /// Sets the outcome for a round that has just differed. False if that round says nothing, and is to be left out.
    bool explain(const Finding& finding)
    {
        if (!finding.unshared.empty()) {
            m_result.outcome = Outcome::Unpaired;
            m_result.culprits = finding.unshared;
            return true;
        }
        const Finding itself{finding.round, m_pair.gapsOfFirstToItself(finding.round)};
        const bool isUnsteady = !isWithin(itself.largest(), m_options.tolerance);
        if (isUnsteady && finding.round.draw.trial->flags != Trial::Flags::False) {
            m_result.notes.push_back(cat("With ", finding.round.draw.trial->name, ", ", m_options.labels[0],
                                         " differs from itself, so that was not compared."));
            return false;
        }
        saveFeeds(true);
        m_result.outcome = isUnsteady ? Outcome::Unsteady : Outcome::Different;
        // A single call would not bring the state about, nor has a tensor a partner in a batch of another size.
        if (m_options.findsFirstDifference && finding.round.call == 0 && (isUnsteady || m_pair.hasEqualBatches()))
            findFirstDifference(m_pair, isUnsteady ? 0 : 1, (isUnsteady ? itself : finding).gaps, m_result);
        return true;
    }

    void noteEvidence()
    {
        for (std::size_t at = 0; const OutputPair& output : m_pair.pairing().outputs()) {
            const std::optional<Figures>& figures = m_pair.side(0).run.figuresOf(output.inFirst);
            Seen& seen = m_seen[at++];
            if (!figures || elementCount(figures->dims) == 0 ||
                (figures->dtype != tf::DT_STRING && std::isnan(figures->min)))
                continue;
            seen.hasVaried = seen.hasVaried || !figures->digest || (seen.digest && seen.digest != figures->digest);
            seen.isFlat = figures->min == figures->max;
            seen.digest = figures->digest;
        }
    }

    Words outputsWithoutEvidence(const std::vector<Input>& guesses) const
    {
        const Graph& graph = m_pair.side(0).program.graph();
        std::vector<OpId> seeds;
        for (const Input& input : guesses)
            if (!isFlag(input))
                seeds.push_back(input.tensor.op);
        const OpSet dependent = walkForward(graph, seeds, {.admits = [&](OpId id) {
                                                return !graph.op(id).has(Trait::MeasuresInput) &&
                                                       !graph.op(id).is({"ZerosLike", "OnesLike"});
                                            }});
        Words names;
        for (std::size_t at = 0; const OutputPair& output : m_pair.pairing().outputs()) {
            const Seen& seen = m_seen[at++];
            // A lone round can show only that an output is not one number throughout.
            const bool isEvidence = seen.hasVaried || (m_roundsRun == 1 && seen.digest && !seen.isFlat);
            if (dependent.contains(output.inFirst.op) && !isEvidence)
                names.push_back(output.name);
        }
        return names;
    }

    void addNotes()
    {
        const auto& [first, second] = m_options.labels;
        const Pairing& pairing = m_pair.pairing();
        Words& notes = m_result.notes;
        for (int which = 0; which < 2; ++which)
            if (const Words& lone = pairing.loneOutputs()[which]; !lone.empty())
                notes.push_back(cat("Only ", m_options.labels[which], " has ", listSome(lone), '.'));
        for (const OutputPair& pair : pairing.outputs())
            if (pair.hasMoved)
                notes.push_back(cat(pair.name, " is no longer the same output. It is compared with ",
                                    m_pair.side(0).program.flat().describe(pair.inFirst.op), " of ", first, '.'));
        if (const int count = std::max(m_pair.side(0).run.initialValues, m_pair.side(1).run.initialValues); count > 0)
            notes.push_back(initialValuesNote(count));
    }

    /// What one output of the first model has been, in the calls in which it had a finite element.
    struct Seen {
        std::optional<std::int64_t> digest;
        bool hasVaried = false;
        bool isFlat = false;
    };

    ModelPair m_pair;
    const CompareOptions& m_options;
    std::vector<Seen> m_seen;
    Comparison m_result;
    int m_calls = 1;
    int m_roundsRun = 0;
    bool m_hasUnshared = false;
    /// The first time that the first model did not run, and the cause of the last.
    std::optional<RunFailure> m_failure;
    std::string m_lastFailure;
};

/// Beyond the default one: those that both have, and that compute something else.
Words otherSignatures(const Model& first, const Model& second)
{
    const std::string usual = servingSignatureKey(first);
    const Words theirs = signatureKeys(second);
    const std::array twins{twinsOf(first, usual), twinsOf(second, usual)};
    Words keys = signatureKeys(first);
    std::erase_if(keys, [&](const std::string& key) {
        return key == usual || std::ranges::count(theirs, key) == 0 ||
               (std::ranges::count(twins[0], key) > 0 && std::ranges::count(twins[1], key) > 0);
    });
    return keys;
}

void addSignature(RunTask& task, const Model& first, const Model& second, const std::string& key,
                  CompareOptions options, Comparison& whole)
{
    options.all = false;
    options.feeds.toFile.clear();
    Comparison part;
    try {
        part = Comparer(task, first, second, key, options).run(false);
    } catch (const RunFailure& failure) {
        if (failure.diagnostic().code != "made-up-feeds")
            throw;
        whole.notes.push_back(cat("The signature ", key, " was not compared: ", failure.diagnostic().cause));
        return;
    }
    for (const OutputDifference& output : part.outputs)
        whole.outputs.push_back({cat(key, '/', output.name), output.difference});
    if (part.isEqual() || (!whole.isEqual() && part.outcome != Outcome::Different))
        return;
    whole.outcome = part.outcome;
    whole.culprits.clear();
    for (const std::string& name : part.culprits)
        whole.culprits.push_back(cat(key, '/', name));
    whole.occasion = cat("the signature ", key, part.occasion.empty() ? "" : " and ", part.occasion);
    whole.firstDifference = part.firstDifference;
    whole.firstDifferenceInFirst = part.firstDifferenceInFirst;
    whole.tensors = std::move(part.tensors);
}
} // namespace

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

Comparison compareModels(RunTask& task, const Model& first, const Model& second, const CompareOptions& options)
{
    const Model likeSecond = withLayoutOf(second, first);
    Comparison comparison =
        Comparer(task, likeSecond, second, options.signature, options).run(!options.feeds.samples.empty());
    for (const std::string& key :
         options.signature.empty() && !options.host.consumer ? otherSignatures(first, second) : Words())
        if (comparison.outcome != Outcome::Different)
            addSignature(task, likeSecond, second, key, options, comparison);
    task.ask("forget", {{"slots", QJsonArray{"first in full", "second in full"}}});
    return comparison;
}
} // namespace graft
