#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// The shape of every tensor of one graph, as far as it is known.
class Shapes {
public:
    Shapes() = default;

    /// Indexed by op id, then by port.
    explicit Shapes(std::vector<std::vector<Shape>> shapes) : m_shapes(std::move(shapes)) {}

    /// Unknown also for a tensor that the graph did not have.
    [[nodiscard]] const Shape& of(Tensor tensor) const;

private:
    std::vector<std::vector<Shape>> m_shapes;
};

/// For the top level, or for the body of `function`.
[[nodiscard]] Shapes shapesOf(const Model& model, std::string_view function = {}, const Progress& progress = {});

/// What the op's own attrs say of one output: a Placeholder's or variable's shape, a Const's, or a recorded one.
[[nodiscard]] Shape storedShape(const Op& op, int port, int producerVersion);
} // namespace graft
