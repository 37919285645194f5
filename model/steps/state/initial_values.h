#pragma once
#include "model/edit/patch_builder.h"
#include "model/state/model_state.h"

namespace graft {
// The init op runs after restoring, so what it assigns to a variable wins over the stored value.

/// Inlines the calls in which the init op writes a variable that these ops need, to bring the assignments to light.
void inlineInitialAssignments(PatchBuilder& patch, const OpSet& served);

struct InitialValues {
    /// For each variable that the init op assigns, an op that gives the assigned value.
    std::map<OpId, Op> values;
    /// Variables that must stay, because they hold an asset's path, which is known only on loading.
    OpSet assetPaths;
};

/// Takes the assignments out of the patch's graph, which is a part of `model`'s. Refuses a value that the served ops
/// need and that may differ from one loading to the next.
[[nodiscard]] InitialValues takeInitialValues(PatchBuilder& patch, const Model& model, const ModelState& state,
                                              const OpSet& served);
} // namespace graft
