#pragma once
#include "ui/painting/box_painter.h"

namespace graft {
/// The background, and these open scopes without what they hold. Outer ones must come first.
void paintGround(const Frame& frame, std::span<const BoxId> frames, Detail detail);
/// What lies behind the boxes and edges directly inside an open scope, or in none for noBox.
[[nodiscard]] QColor groundColour(const Frame& frame, BoxId scope);
} // namespace graft
