#pragma once
#include "ui/canvas/colouring.h"
#include "ui/document/run_state.h"

namespace graft {
[[nodiscard]] bool needsRun(Colouring colouring);
/// For a colouring that needs a run or a verdict. A closed scope takes the worst of its ops, or their total time.
[[nodiscard]] Tinting runTintingOf(const Scene& scene, Colouring colouring, const RunState& run,
                                   const std::string& function);
} // namespace graft
