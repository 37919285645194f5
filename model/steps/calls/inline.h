#pragma once
#include "model/edit/step_kind.h"
#include "model/steps/calls/inliner.h"

namespace graft {
struct InlineOutcome {
    bool hasInlined = false;
    /// The calls that could not be, each with the reason.
    Words skipped;
};

/// Inlines those of the ops that are calls, and the calls in those, but for calls of the functions `left`. Refuses,
/// with nothing done, if that would make too many ops.
InlineOutcome inlineRepeatedly(PatchBuilder& patch, Inliner& inliner, std::vector<OpId> calls,
                               const std::set<std::string>& left);
/// The functions that the default signature calls in several places.
[[nodiscard]] std::set<std::string> sharedFunctionsOf(const Model& model);

[[nodiscard]] StepKind inlineStep();
} // namespace graft
