#pragma once
#include "model/graph/model.h"

namespace graft {
/// The before and after records of what a step touches. A function that it touches is exchanged whole.
struct Patch {
    /// Of the top level.
    std::vector<OpChange> ops;
    ModelParts before;
    ModelParts after;

    [[nodiscard]] bool isEmpty() const { return ops.empty() && before == after; }
};

/// Forward, the model must be in the state that the patch was made from; backward, in the state that it left.
inline void applyPatch(Model& model, const Patch& patch, Direction direction)
{
    model.top.apply(patch.ops, direction);
    static_cast<ModelParts&>(model) = direction == Direction::Forward ? patch.after : patch.before;
}
} // namespace graft
