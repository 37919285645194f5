#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Removes those of the top-level ops that nothing else needs: no op that stays, and no name in the meta graph.
/// Resources stay, and so do functions. It commits.
void removeWhereUnused(PatchBuilder& patch, const OpSet& candidates);

} // namespace graft
