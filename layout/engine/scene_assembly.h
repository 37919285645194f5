#pragma once
#include "layout/engine/level_geometry.h"
#include "layout/scene/scene.h"

namespace graft {
/// Joins the levels, and the legs of each curve, in absolute coordinates. Takes the plan's edges.
[[nodiscard]] Scene assembleScene(HierarchyPtr hierarchy, Plan& plan, std::span<const LevelGeometry> geometries,
                                  const Progress& progress);
} // namespace graft
