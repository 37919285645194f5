#pragma once
#include "ui/painting/scene_painter.h"

namespace graft {
/// From far out, open scopes stand for their contents, and are named in letters that do not shrink. Those of `borders`
/// that have room bear their names. If the whole picture is too thin for that, brackets beside it name its stages.
void paintLandmarks(const PaintContext& context, std::vector<BoxId> borders);
} // namespace graft
