#pragma once
#include "model/edit/step_kind.h"
#include "model/pattern/matcher.h"

namespace graft {
[[nodiscard]] StepKind rewriteStep();

struct Replacement {
    Match match;
    /// Its names stand for the match's bindings.
    std::shared_ptr<const Pattern> expression;
};

/// The matches must be of the patch's graph, with nothing pending. It commits.
void replaceMatches(PatchBuilder& patch, std::vector<Replacement> replacements);

/// How `--except` names the match that ends with this op.
[[nodiscard]] std::string matchName(const Model& model, const std::string& function, OpId last);
} // namespace graft
