#pragma once
#include <QIcon>

namespace graft {
struct Op;

/// A bundled line drawing, in the palette's text colour at the time of painting.
[[nodiscard]] QIcon lineIcon(const QString& name);
/// A small patch of colour.
[[nodiscard]] QIcon swatchIcon(const QColor& colour);
/// The swatch of an op's category.
[[nodiscard]] QIcon opIcon(const Op& op);
} // namespace graft
