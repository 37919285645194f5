#pragma once
#include "layout/scene/scene.h"
#include "model/shapes/costs.h"

#include <QColor>

namespace graft {
enum class Colouring : std::uint8_t {
    Category,
    Device,
    Parameters,
    Bytes,
    MultiplyAdds,
    /// These four need a run.
    Magnitude,
    NonFinite,
    Difference,
    Time,
};

/// For a box that has nothing of what is shown.
constexpr QRgb noneTint = 0xff71757c;

struct LegendEntry {
    QColor colour;
    std::string text;
};

struct Tinting {
    /// By box. Empty for the categories' colours, which the cards explain themselves.
    std::vector<QRgb> tints;
    std::vector<LegendEntry> legend;
};

/// For a colouring that needs no run.
[[nodiscard]] Tinting tintingOf(const Scene& scene, Colouring colouring, std::span<const Cost> costs);
} // namespace graft
