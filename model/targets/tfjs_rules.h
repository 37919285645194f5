#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// What TensorFlow.js refuses or gets wrong about forms that it has.
class TfjsRules : public OwnRules {
public:
    explicit TfjsRules(TargetView& view);

    /// Compressed weights are written as its own quantised ones.
    bool takes(OpId id) override;
    std::optional<Obstacle> obstacleAt(OpId id) override;
    /// It fills the tables by itself.
    OpSet alsoRuns() override;

private:
    TargetView& m_view;
    OpSet m_emptyTables;
};
} // namespace graft
