#pragma once
#include "ui/painting/scene_painter.h"

namespace graft {
enum class Detail : std::uint8_t {
    /// A patch of colour.
    Block,
    /// Square corners, and only a line or two, in letters that do not shrink with the box.
    Title,
    /// Square corners, and all text.
    Plain,
    Full,
};

/// A card or a closed scope.
void paintFace(const PaintContext& context, BoxId id, Detail detail);
/// Of an open scope.
void paintBorderTitle(const PaintContext& context, BoxId id);
/// The selection's outline and the badges, which keep their size on screen when the box gets small.
void paintBadges(const PaintContext& context, BoxId id);
} // namespace graft
