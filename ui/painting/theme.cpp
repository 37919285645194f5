#include "ui/painting/theme.h"

#include <QPalette>

#include <array>

namespace graft {
namespace {
QColor accentOf(bool isDark)
{
    return isDark ? 0x7fb2ff : 0x1a5fc8;
}

QPalette paletteOf(QColor window, QColor base, QColor button, QColor text)
{
    const QColor accent = accentOf(base.lightness() < text.lightness());
    QPalette palette(button, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, mix(text, window, 0.55));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, mix(base, text, 0.04));
    palette.setColor(QPalette::PlaceholderText, mix(text, base, 0.3));
    palette.setColor(QPalette::Highlight, mix(base, accent, 0.16));
    palette.setColor(QPalette::Link, accent);
    palette.setColor(QPalette::LinkVisited, accent);
    return palette;
}
} // namespace

Theme Theme::from(const QPalette& palette)
{
    const QColor base = palette.color(QPalette::Active, QPalette::Base);
    const QColor text = palette.color(QPalette::Active, QPalette::Text);
    const bool dark = base.lightness() < text.lightness();
    return {.isDark = dark,
            .background = dark ? base : mix(base, text, 0.015),
            .card = dark ? mix(base, text, 0.11) : base,
            .border = mix(base, text, 0.3),
            .text = text,
            .faintText = mix(base, text, 0.72),
            .edge = mix(base, text, 0.56),
            .selection = accentOf(dark),
            .walk = QColor(dark ? 0xffa23e : 0xb85400),
            .loop = QColor(dark ? 0xc08cf0 : 0x8a4bc4),
            .error = QColor(dark ? 0xff7d76 : 0xc42722),
            .warning = QColor(dark ? 0xd9a62e : 0x8a5f00),
            .added = QColor(dark ? 0x45b96b : 0x187a3a)};
}

QColor Theme::of(Category category)
{
    constexpr std::array<QRgb, 12> colours{0x35609c, 0x2f7d6e, 0x4a7d3a, 0xa04a3c, 0x414956, 0x8a3f7a,
                                           0x6f55a0, 0x8a6d1f, 0x566b7d, 0x7d6752, 0x6f7560, 0x6e7279};
    return colours[static_cast<int>(category)];
}

QColor Theme::distinct(int index)
{
    constexpr int goldenAngle = 137;
    return QColor::fromHsl((215 + index % 360 * goldenAngle) % 360, 125, 78);
}

QColor Theme::heat(double share)
{
    const QColor middle(0x94660f);
    return share < 0.5 ? mix(QColor(0x5f7185), middle, 2 * share) : mix(middle, QColor(0xc22620), 2 * share - 1);
}

QColor mix(const QColor& a, const QColor& b, double share)
{
    const auto between = [share](int from, int to) { return qRound(from + (to - from) * share); };
    return {between(a.red(), b.red()), between(a.green(), b.green()), between(a.blue(), b.blue())};
}

QPalette lightPalette()
{
    return paletteOf(0xf5f6f8, 0xffffff, 0xffffff, 0x1d2127);
}

QPalette darkPalette()
{
    return paletteOf(0x26282e, 0x1d1f24, 0x32353c, 0xe3e5e9);
}
} // namespace graft
