#pragma once
#include <QIcon>

namespace graft {
/// A bundled line drawing, in the palette's text colour at the time of painting.
[[nodiscard]] QIcon lineIcon(const QString& name);
/// A small patch of colour.
[[nodiscard]] QIcon swatchIcon(const QColor& colour);
} // namespace graft
