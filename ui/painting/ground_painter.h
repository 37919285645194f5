#pragma once
#include "ui/painting/box_painter.h"

namespace graft {
/// The background, and these open scopes without what they hold. Outer ones must come first.
void paintGround(const PaintContext& context, std::span<const BoxId> borders, Detail detail);
/// What lies behind the boxes and curves directly inside an open scope, or in none for noBox.
[[nodiscard]] QColor groundColour(const PaintContext& context, BoxId scope);
} // namespace graft
