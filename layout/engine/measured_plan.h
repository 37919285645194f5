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
    /// By item: the width of the name that a stub shows for it, or 0. It is measured ahead only in very large levels,
    /// where each look at a far box's name would be a cache miss.
    std::vector<double> nameWidths;
};

/// Faces need the plan only for their stubs, so a second thread measures the rest of them meanwhile.
[[nodiscard]] MeasuredPlan planAndMeasure(const Hierarchy& hierarchy, const Expansion& expansion,
                                          const TextMetrics& metrics, const Progress& progress);
} // namespace graft
