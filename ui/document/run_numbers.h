#pragma once
#include "model/run/compare.h"
#include "model/run/run.h"
#include "model/state/signature_view.h"

namespace graft {
/// What a run found in one graph. Where a function ran several times, the call with the most to show stands for all.
struct GraphNumbers {
    std::map<Tensor, Figures> figures;
    std::map<Tensor, HeldValue> values;
    /// A call's includes its function's.
    std::map<OpId, std::int64_t> microseconds;
};

/// A run's result, sorted for the views. The top level's ids are those on screen.
struct RunNumbers {
    RunNumbers(RunResult run, const SignatureView& view);

    /// Empty for a graph that did not run.
    [[nodiscard]] const GraphNumbers& in(const std::string& function) const;

    RunResult result;
    std::map<std::string, GraphNumbers> byFunction;
};

/// A comparison, sorted for the views.
struct Verdict {
    Verdict(Comparison found, const Model& baseline, const Model& model, const SignatureView& view);

    Comparison comparison;
    /// One sentence.
    QString text;
    /// By function, the largest of each op's outputs. Infinite where no tolerance could cover it.
    std::map<std::string, std::map<OpId, double>> differences;
};
} // namespace graft
