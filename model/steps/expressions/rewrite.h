#pragma once
#include "model/edit/rewriter.h"
#include "model/edit/step_kind.h"
#include "model/pattern/matcher.h"

namespace graft {
[[nodiscard]] StepKind rewriteStep();

struct Replacement {
    Match match;
    /// Its names stand for the match's bindings.
    const Term* expression = nullptr;
};

/// The matches must be of the rewriter's graph, with nothing pending. It removes the leftovers, and commits.
void replaceMatches(Rewriter& rewriter, std::vector<Replacement> replacements, const StepInput* step = nullptr);

/// For an op that has come to compute something else: drops the custom gradient that its readers declare for it.
void dropCustomGradient(Rewriter& rewriter, OpId id);

/// How `--except` names the match that ends with this op.
[[nodiscard]] std::string matchName(const Model& model, const std::string& function, OpId last);
} // namespace graft
