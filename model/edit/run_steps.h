#pragma once
#include "model/edit/step_kind.h"

namespace graft {
struct StepOptions {
    /// Where steps work that have no `--function` of their own.
    std::string function;
    /// Lets a step add errors.
    bool force = false;
    /// Infers shapes after the last step, to warn of new conflicts. Off for a caller that checks the result anyway.
    bool warnOfShapes = true;
};

struct StepOutcome {
    /// With the files that it read, and with `--function` spelt out.
    Step step;
    Patch patch;
    StepReport report;
};

/// Runs each step on the result of those before, on a snapshot: all succeed, or an Error names the one that did not.
[[nodiscard]] std::vector<StepOutcome> runSteps(const StepTable& table, const Model& model,
                                                const std::vector<Step>& steps, const StepOptions& options = {},
                                                const Progress& progress = {});

/// The model after those outcomes.
[[nodiscard]] Model withOutcomes(Model model, std::span<const StepOutcome> outcomes);
} // namespace graft
