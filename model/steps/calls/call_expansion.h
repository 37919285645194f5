#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// What the ops of an inlined body must wait for, beyond the call's control inputs.
struct CallGuards {
    /// The call may lie in a loop or on a dead branch, so all of its body depends on all of its inputs.
    bool isInControlFlow = false;
    /// Otherwise: whether the stateful ops of the body must wait for this input, as the call did.
    std::function<bool(Tensor)> ordersEffects;
};

enum class CopyNames {
    InCallsScope,
    /// As they are in the function, where those names are free.
    Unchanged,
};

/// Why the body cannot take the call's place; nothing if it can.
[[nodiscard]] std::optional<std::string> obstacleToInlining(const Op& call, const Function& callee, bool atTopLevel);

/// Copies the body, and turns the call into an op that passes on the
/// results once the body's side effects are done. Returns the copies.
std::vector<OpId> expandCall(PatchBuilder& patch, OpId call, const Function& callee, const CallGuards& guards,
                             CopyNames names = CopyNames::InCallsScope);
} // namespace graft
