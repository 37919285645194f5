#pragma once
#include "ui/canvas/colouring.h"
#include "ui/document/run_state.h"

namespace graft {
[[nodiscard]] bool needsRun(Colouring colouring);
/// By box, what its ops took together. NaN for one of which none ran.
[[nodiscard]] std::vector<double> boxMicroseconds(const Scene& scene, const GraphNumbers& numbers);
/// For a colouring that needs a run or a verdict. A closed scope takes the worst of its ops, or their total time.
[[nodiscard]] Tinting runTintingOf(const Scene& scene, Colouring colouring, const RunState& run,
                                   const std::string& function);
} // namespace graft
