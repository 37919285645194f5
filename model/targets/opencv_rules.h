#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// What OpenCV refuses or gets wrong about ops whose types it has.
class OpenCvRules : public OwnRules {
public:
    explicit OpenCvRules(TargetView& view);

    bool takes(OpId id) override;
    /// Only if all that it reads is data or a plain constant, and a norm is that of the channels.
    bool takesWhole(const Match& match) override;
    std::optional<Obstacle> obstacleAtAnyType(OpId id) override;
    std::optional<Obstacle> obstacleAt(OpId id) override;

private:
    using Finding = std::optional<Obstacle>;

    [[nodiscard]] bool isData(Tensor tensor) { return !m_view.subject.isWeight(tensor); }

    /// Whether the op multiplies by a constant for each channel. OpenCV takes the next Add for its bias.
    [[nodiscard]] bool scalesChannels(const Op& op);
    /// For a Reshape that ends a chain of reshapes and tiles which together repeat each pixel, as Keras's upsampling
    /// does.
    [[nodiscard]] std::optional<Cure> upsamplingAsResize(OpId id);
    /// Whether it is a Reshape from one picture to another that is more than a pixel.
    [[nodiscard]] bool reshapesPicture(OpId id);
    [[nodiscard]] bool makesPixel(OpId id);
    [[nodiscard]] bool hasLostItsLayout(Tensor vector);

    [[nodiscard]] Finding ofConstant(OpId id, const Op& op);
    [[nodiscard]] Finding ofProduct(OpId id, const Op& op);
    [[nodiscard]] Finding ofFusion(OpId id, const Op& op);
    [[nodiscard]] Finding ofBroadcast(OpId id, const Op& op);
    [[nodiscard]] Finding ofReduction(OpId id, const Op& op);
    [[nodiscard]] Finding ofReshaping(OpId id, const Op& op);
    [[nodiscard]] Finding ofLayout(OpId id, const Op& op);

    TargetView& m_view;
    const Graph& m_graph;
    /// The ops of whose results OpenCV knows that their channels come last.
    OpSet m_laidOut;
    /// Whether OpenCV fails unless it learns that of the input.
    bool m_needsDataFormat = false;
};
} // namespace graft
