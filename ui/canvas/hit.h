#pragma once
#include "layout/scene/scene.h"
#include "model/run/figures.h"
#include "model/shapes/shapes.h"
#include "ui/document/focus.h"

namespace graft {
/// What lies at a point of the scene.
struct Hit {
    BoxId box = noBox;
    std::optional<FaceRow> row = {};
    std::optional<int> curve = {};
    /// On the pointer that opens or closes a scope.
    bool onFold = false;

    [[nodiscard]] Selection selection(const Scene& scene) const;
    /// Plain text. `figures` are those of the last run, if there was one.
    [[nodiscard]] std::string description(const Scene& scene, const Shapes& shapes,
                                          const std::map<Tensor, Figures>* figures = nullptr) const;
};

[[nodiscard]] Hit hitAt(const Scene& scene, QPointF point, double zoom);

/// A dot on a card from which an edge can be dragged.
struct OutputHandle {
    Tensor tensor;
    QPointF position;
};

/// One for each of the card's first outputs. None for a scope.
[[nodiscard]] std::vector<OutputHandle> handlesOf(const Scene& scene, BoxId box);

/// The box that an arrow key leads to: along a curve with or against the flow, or to a neighbour across it.
[[nodiscard]] BoxId boxBeside(const Scene& scene, BoxId box, QPointF direction);
} // namespace graft
