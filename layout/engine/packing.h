#pragma once
#include "layout/engine/level_geometry.h"

namespace graft {
/// Moves a level's pieces from their own corners to their places in its border, and sets the border's size. The path
/// from inputs to outputs comes first, and all else is shelved beside it. `sizes` is by piece.
void packLevel(const Hierarchy& hierarchy, LevelGeometry& geometry, std::span<const QSizeF> sizes, double titleWidth);
} // namespace graft
