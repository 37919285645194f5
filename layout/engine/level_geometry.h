#pragma once
#include "layout/view/plan.h"

#include <QRectF>

#include <algorithm>

namespace graft {
/// Where one level's nodes and legs lie, from the corner of its border. Here y always runs along the flow.
struct LevelGeometry {
    const Level* level = nullptr;
    QSizeF size;
    /// By node. A port has no size.
    std::vector<QRectF> nodes;
    /// By box: the geometry inside an open one, else null.
    std::vector<const LevelGeometry*> inside;
    std::vector<bool> fallback;
    /// By leg: the points that it passes, heading along the flow or against it at each.
    std::vector<std::vector<QPointF>> waypoints;
    /// By leg: how far it is from its start to the next net's.
    std::vector<float> labelRoom;

    /// Where curves from this source cross the border, if they are drawn on inside.
    [[nodiscard]] std::optional<double> portPosition(SourceKey source, bool isInlet) const
    {
        const auto outlets = level->ports.begin() + level->graph.inletCount;
        const auto last = isInlet ? outlets : level->ports.end();
        const auto port = std::lower_bound(isInlet ? level->ports.begin() : outlets, last, source);
        if (port == last || *port != source)
            return std::nullopt;
        const double x = nodes[level->graph.boxCount + (port - level->ports.begin())].x();
        return x > 0 ? std::optional(x) : std::nullopt;
    }
};
} // namespace graft
