#pragma once
#include "model/pattern/matcher.h"
#include "model/shapes/shapes.h"

namespace graft::onnx {
/// One TensorFlow graph, with what is known of it where it is called.
///
/// Its sample shapes are those that it has when each open size of the model's inputs is another large prime. Sizes that
/// are equal there are equal for any input, which spares the nodes that would work them out.
class Place {
public:
    /// A Switch's predicate, and the port that leads here.
    struct Side {
        Tensor predicate;
        int port = 0;
        /// The side around this one, or -1.
        int outer = -1;
    };

    Place(const Model& model, std::string function, std::shared_ptr<const Shapes> shapes,
          std::shared_ptr<const Shapes> samples);

    /// For a function that one of this graph's ops calls. Throws Unwritable if the model lacks it.
    [[nodiscard]] std::unique_ptr<Place> inside(OpId call, const std::string& callee) const;

    [[nodiscard]] const Shape& shapeOf(Tensor tensor) const { return m_shapes->of(tensor); }

    /// Whether the op is sure to fail when it runs.
    [[nodiscard]] bool hasConflict(OpId id) const;
    /// Nothing unless all sizes are known.
    [[nodiscard]] Shape sampleShapeOf(Tensor tensor) const;
    /// Of integers that follow from constants and sample shapes.
    [[nodiscard]] std::optional<Dims> sampleIntegersOf(Tensor tensor);
    /// The pattern must outlive this.
    [[nodiscard]] std::optional<Match> matchAt(const Pattern& pattern, OpId id);
    /// The innermost branch or loop body of TensorFlow 1 in which alone the tensor has a value.
    [[nodiscard]] std::optional<Side> sideOf(Tensor tensor);

    const Model& model;
    const std::string function;
    const Graph& graph;

private:
    [[nodiscard]] int sideAt(Tensor tensor) const;
    void findSides();

    std::shared_ptr<const Shapes> m_shapes;
    std::shared_ptr<const Shapes> m_samples;
    GraphSubject m_subject;
    ConstantFolder m_sampleFolder;
    std::map<const Pattern*, Matcher> m_matchers;
    std::vector<Side> m_sides;
    /// By op. For a Switch, the first of its two.
    std::vector<int> m_sideOfOp;
};
} // namespace graft::onnx
