#pragma once
#include "model/run/consumer.h"
#include "model/run/feeds.h"
#include "model/run/figures.h"

namespace graft {
struct RunOptions {
    FeedOptions feeds;
    /// Empty for the default one.
    std::string signature;
    /// Keys or tensors. If there is none, the signature's outputs, or else the likely ones.
    Words fetches;
    /// Also looks at every tensor on the way.
    bool all = false;
    bool profile = false;
    Host host = {};
    /// How many further calls are timed.
    int repeats = 0;
};

struct RunOutput {
    /// Its key in the signature, or else its name with the port.
    std::string name;
    TensorInModel place;
    Figures figures;
    HeldValue held;
    /// Null if it is large.
    ValuePtr value;
};

struct ObservedTensor {
    TensorInModel place;
    Figures figures;
    HeldValue held;
};

struct OpTime {
    OpInModel op;
    std::int64_t microseconds = 0;
    /// Of the ops in the functions that it runs.
    std::int64_t microsecondsInCalls = 0;
};

/// The values stay in the child until its next such run.
struct RunResult {
    std::vector<RunOutput> outputs;
    /// What was computed outside loops, producers first. A function's tensors come once for each call.
    std::vector<ObservedTensor> tensors;
    /// What the calls passed to their functions, where that is among `tensors`.
    std::vector<ObservedTensor> arguments;
    /// The first op that made a NaN or an Inf, and the ops that this spread to.
    std::optional<OpInModel> firstNonFinite;
    std::set<OpInModel> spoiled;
    /// The median of the timed calls.
    std::optional<double> milliseconds;
    /// The slowest first.
    std::vector<OpTime> times;
    /// Sentences on what the user may not expect.
    Words notes;
};

/// Throws a RunFailure, MissingRuntime, or another Error for options that do not fit the model.
[[nodiscard]] RunResult runModel(RunTask& task, const Model& model, const RunOptions& options);

/// A sentence for a run in which so many variables had no stored values.
[[nodiscard]] std::string initialValuesNote(int count);
} // namespace graft
