#pragma once
#include "layout/view/face.h"
#include "layout/view/first_view.h"

namespace graft {
/// A level with more boxes is never folded into columns.
constexpr int mostBoxesInColumns = 64;

/// What is drawn, with the room that each face takes.
struct MeasuredPlan {
    Plan plan;
    FirstView firstView;
    /// By item: the face without stubs. Only for closed ones, and for those that may be folded into columns.
    std::vector<FaceExtent> extents;
};

/// Faces need the plan only for their stubs, so a second thread measures the rest of them meanwhile.
[[nodiscard]] MeasuredPlan planAndMeasure(const Hierarchy& hierarchy, const Expansion& expansion,
                                          const TextMetrics& metrics, const Progress& progress);
} // namespace graft
