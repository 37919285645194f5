#pragma once
#include "model/edit/step_kind.h"

namespace graft {
[[nodiscard]] StepKind inlineStep();
[[nodiscard]] StepKind freezeStep();
[[nodiscard]] StepKind setSignatureStep();
[[nodiscard]] StepKind removeSignatureStep();

/// The steps that work on functions, variables and signatures.
[[nodiscard]] inline std::vector<StepKind> containerSteps()
{
    return {inlineStep(), freezeStep(), setSignatureStep(), removeSignatureStep()};
}
} // namespace graft
