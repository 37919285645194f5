#pragma once

#include "model/run/comparison.h"
#include "model/run/consumer.h"
#include "model/run/pairing.h"

namespace graft {
struct CompareOptions {
    FeedOptions feeds;
    /// Empty for every one that both have.
    std::string signature;
    double tolerance = defaultTolerance;
    /// Compares every tensor on the way, even if the outputs are equal.
    bool all = false;
    /// What messages call the two.
    std::array<std::string, 2> labels = {"the original", "the edited model"};
    /// Of the second model. The first runs in TensorFlow.
    Host host = {};
    /// How many calls of the second are timed.
    int repeats = 0;
    /// Looks for the first op at which they part, if they do.
    bool findsFirstDifference = true;
};

/// Where the inputs of one call come from, as far as the user gave none.
struct Round {
    Draw draw;
    /// A file, or empty.
    std::string sample = {};
    /// Later calls go on from the state that the one before left.
    int call = 0;
};

/// One signature of two models, loaded so that both can be called on the same inputs. Errors are those of runModel.
class ModelPair {
public:
    /// `signature` may be empty. Throws a UsageError if no outputs can be paired.
    ModelPair(RunTask& task, const Model& first, const Model& second, const std::string& signature,
              const CompareOptions& options);

    /// One model's part, with its last call.
    struct Side {
        Program program;
        Feeds feeds = {};
        SessionRun run = {};
    };

    [[nodiscard]] const Side& side(int which) const { return m_sides[which]; }

    [[nodiscard]] const Pairing& pairing() const { return m_pairing; }

    [[nodiscard]] RunTask& task() const { return m_task; }

    [[nodiscard]] const CompareOptions& options() const { return m_options; }

    /// Call these in this order. The second is fed from what the first's call was given, or computed.
    void runFirst(const Round& round);
    /// Returns the inputs for which nothing of the first's fits, and that were made up by themselves.
    Words feedSecond(const Round& round);
    void runSecond(const Round& round);
    /// For each pair of outputs.
    [[nodiscard]] std::vector<Gap> gaps();
    /// Makes the first's calls of the round again, up to this one, and returns how their outputs differ from before.
    [[nodiscard]] std::vector<Gap> gapsOfFirstToItself(const Round& round);

    /// Whether the two take batches of different sizes, so that their examples are compared one by one.
    [[nodiscard]] bool isRebatched() const { return !m_rebatched.empty(); }

    /// Whether both had as many examples in the last call.
    [[nodiscard]] bool hasEqualBatches() const { return m_firstBatch == m_secondBatch; }

    /// The first's inputs that Graft made up for its last call, but for flags that the second lacks.
    [[nodiscard]] std::vector<Input> sharedGuesses() const;
    /// Runs some other tensors of one side in TensorFlow, on the feeds of its last call.
    [[nodiscard]] SessionRun runInFull(int which, const std::string& slot, std::span<const Tensor> fetches);

private:
    [[nodiscard]] Feeds feedsOfFirst(const Round& round, int example, std::vector<Tensor>& fetches);
    SessionRun call(int which, LoadedModel& model, const Feeds& feeds, std::span<const Tensor> fetches,
                    const CallOptions& options);
    /// The first's value of a tensor, with as many examples as the second takes.
    [[nodiscard]] HeldValue rebatched(Tensor inFirst) const;

    RunTask& m_task;
    const CompareOptions& m_options;
    std::array<Side, 2> m_sides;
    std::vector<Input> m_secondInputs;
    Pairing m_pairing;
    std::vector<std::pair<std::string, Given>> m_given;
    std::array<std::unique_ptr<LoadedModel>, 2> m_loaded;
    /// The second's inputs whose first size the first cannot take, with that of the first, and the second's in this
    /// round.
    std::set<Tensor> m_rebatched;
    std::int64_t m_firstBatch = 0;
    std::int64_t m_secondBatch = 0;
    /// The first's calls on further examples.
    std::vector<SessionRun> m_otherExamples;
};
} // namespace graft
