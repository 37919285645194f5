#pragma once
#include "model/graph/op.h"

#include <QColor>

class QPalette;

namespace graft {
/// The picture's colours.
struct Theme {
    bool isDark = false;
    QColor background;
    QColor card;
    QColor border;
    QColor text;
    QColor faintText;
    QColor edge;
    QColor selection;
    QColor walk;
    QColor loop;
    QColor error;
    QColor warning;
    QColor added;

    [[nodiscard]] static Theme from(const QPalette& palette);
    /// Dark enough for white text, in either scheme.
    [[nodiscard]] static QColor of(Category category);
    /// For things without an order, such as devices.
    [[nodiscard]] static QColor distinct(int index);
    /// From cool at 0 to hot at 1.
    [[nodiscard]] static QColor heat(double share);
};

/// `share` of the way from a to b.
[[nodiscard]] QColor mix(const QColor& a, const QColor& b, double share);

[[nodiscard]] QPalette lightPalette();
[[nodiscard]] QPalette darkPalette();
} // namespace graft
