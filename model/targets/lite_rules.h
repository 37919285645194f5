#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// What TensorFlow Lite's converter refuses or gets wrong about forms that it has.
class LiteRules : public OwnRules {
public:
    explicit LiteRules(TargetView& view) : m_view(view) {}

    std::optional<Obstacle> obstacleAt(OpId id) override;

private:
    TargetView& m_view;
};
} // namespace graft
