#pragma once
#include "model/run/session.h"

namespace graft {
constexpr double defaultTolerance = 1e-4;

struct CompareOptions {
    FeedOptions feeds;
    /// Empty for each model's default one.
    std::string signature;
    double tolerance = defaultTolerance;
    /// Compares every tensor on the way, even if the outputs are equal.
    bool all = false;
    /// What messages call the two.
    std::array<std::string, 2> labels = {"the original", "the edited model"};
};

struct OutputDifference {
    std::string name;
    Difference difference;
};

struct Comparison {
    bool isEqual = false;
    /// Two runs of the first model differ, so nothing can be said of the second.
    bool differsFromItself = false;
    std::vector<OutputDifference> outputs;
    /// The first op at which they part on the way to an output that differs: in the second model, or else in the one
    /// that differs from itself.
    std::optional<OpInModel> firstDifference;
    /// The second model's tensors that have a partner, if they were compared.
    std::vector<std::pair<TensorInModel, Difference>> tensors;
    /// Sentences on what the user may not expect.
    Words notes;

    /// Of all the outputs.
    [[nodiscard]] Difference largest() const;
};

[[nodiscard]] inline bool isWithin(Difference difference, double tolerance)
{
    return difference && *difference <= tolerance;
}

/// Runs two models on the same inputs. Errors are those of runModel, and a UsageError if no outputs can be paired.
class Comparer {
public:
    Comparer(PythonTask& task, const Model& first, const Model& second, CompareOptions options);
    ~Comparer();
    Comparer(const Comparer&) = delete;
    Comparer& operator=(const Comparer&) = delete;

    /// Call these in this order.
    void runFirst();
    void runSecond();
    [[nodiscard]] Comparison compare();

    /// One model's part. Its feeds and its run last until compare().
    struct Side {
        Program program;
        Feeds feeds = {};
        SessionRun run = {};
    };

    [[nodiscard]] const Side& side(int which) const { return m_sides[which]; }

private:
    class Plan;

    SessionRun run(int which, const char* slot, std::span<const Tensor> fetches);
    void compareTensors(int which, const std::vector<Tensor>& differing, Comparison& comparison);
    void addNotes(Comparison& comparison) const;

    PythonTask& m_task;
    CompareOptions m_options;
    std::array<Side, 2> m_sides;
    std::unique_ptr<Plan> m_plan;
};

[[nodiscard]] Comparison compareModels(PythonTask& task, const Model& first, const Model& second,
                                       const CompareOptions& options);

/// The original with its channels first wherever the edited model's were moved, so that both take the same inputs.
[[nodiscard]] Model withLayoutOf(const Model& edited, Model original);

/// One sentence, such as "Outputs unchanged (3e-7)" or "Outputs differ from conv3 on".
[[nodiscard]] std::string verdictOf(const Comparison& comparison, const Model& first, const Model& second);
} // namespace graft
