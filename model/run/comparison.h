#pragma once

#include "model/base/diagnostic.h"
#include "model/run/flat_model.h"
#include "model/run/held_value.h"

namespace graft {
constexpr double defaultTolerance = 1e-4;

[[nodiscard]] inline bool isWithin(Difference difference, double tolerance)
{
    return difference && *difference <= tolerance;
}

/// The larger one. One that no tolerance could cover is larger than any other.
[[nodiscard]] inline Difference worseOf(Difference a, Difference b)
{
    return a && b ? Difference(std::max(*a, *b)) : std::nullopt;
}

struct OutputDifference {
    /// With its signature's key before it, unless that is the default one.
    std::string name;
    /// The largest of all trials.
    Difference difference = 0;
    /// Over samples: the share in which the same class is highest.
    std::optional<double> agreement = {};
};

struct Comparison {
    enum class Outcome : std::uint8_t {
        Equal,
        Different,
        /// Two runs of the first model differ, so nothing can be said of the second.
        Unsteady,
        /// An output was empty, not finite or the same in every trial, and so could not have differed.
        NoEvidence,
        /// The two could not be given the same inputs.
        Unpaired,
    };

    Outcome outcome = Outcome::Equal;
    /// For the last two outcomes: the outputs or the inputs in question.
    Words culprits = {};
    std::vector<OutputDifference> outputs = {};
    /// Where they differ: the trial, and the signature unless that is the default one.
    std::string occasion = {};
    /// The first op at which they part on the way to an output that differs: in the second model, or else in the one
    /// that differs from itself. And the same op in the first.
    std::optional<OpInModel> firstDifference = {};
    std::optional<OpInModel> firstDifferenceInFirst = {};
    /// The second model's tensors that have a partner, if they were compared, each with as much of its difference as
    /// lasts to an output.
    std::vector<std::pair<TensorInModel, Difference>> tensors = {};
    /// How many samples counted, and the one with the largest difference.
    int samples = 0;
    std::string worstSample = {};
    /// The second model's time for one call, if that was asked for.
    std::optional<double> milliseconds = {};
    /// Sentences on what the user may not expect.
    Words notes = {};

    [[nodiscard]] bool isEqual() const { return outcome == Outcome::Equal; }

    [[nodiscard]] bool isConclusive() const { return outcome == Outcome::Equal || outcome == Outcome::Different; }

    /// Of all the outputs.
    [[nodiscard]] Difference largest() const;
};

/// One sentence, such as "Outputs unchanged (3e-7)" or "Outputs differ, starting at conv3".
[[nodiscard]] std::string verdictOf(const Comparison& comparison, const Model& first, const Model& second);
/// What gets a user past an outcome that is not conclusive.
[[nodiscard]] std::optional<Remedy> remedyFor(const Comparison& comparison);
/// A sentence on the samples: their number, the worst, and the agreement. Empty if there were none.
[[nodiscard]] std::string samplesText(const Comparison& comparison);
} // namespace graft
