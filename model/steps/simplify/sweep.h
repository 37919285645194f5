#pragma once
#include "model/shapes/fact.h"
#include "model/steps/simplify/protection.h"
#include "model/steps/simplify/simplifier.h"

namespace graft {
/// Offers each op of the patch's graph to the passes that look at one op at a time: producers first, and then
/// backwards for what only waits. `facts` are by op id and port. Commits, and returns whether anything has changed.
bool sweep(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts,
           const SimplifyOptions& options, PassTally& tally);
} // namespace graft
