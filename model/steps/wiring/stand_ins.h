#pragma once
#include "model/edit/patch_builder.h"
#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"

namespace graft {
/// Puts Placeholders in the place of tensors. It surveys the graph once, and is good until the patch's next commit.
class StandIns {
public:
    /// The patch must be at the top level.
    explicit StandIns(PatchBuilder& patch);

    /// A free name for the tensor's Placeholder while its op stays.
    [[nodiscard]] std::string nameBeside(Tensor tensor);
    /// Adds the Placeholder and gives it the tensor's consumers.
    /// Refuses in a loop, and if the dtype is neither given nor known.
    Tensor add(Tensor tensor, std::string name, const Shape& shape, std::optional<DType> dtype = {});

private:
    PatchBuilder& m_patch;
    LoopFrames m_frames;
    Branches m_branches;
};
} // namespace graft
