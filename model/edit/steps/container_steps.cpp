#include "model/edit/steps/container_steps.h"

namespace graft {
std::vector<StepKind> containerSteps()
{
    return {};
}
} // namespace graft
