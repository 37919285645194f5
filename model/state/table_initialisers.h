#pragma once
#include "model/graph/model.h"

namespace graft {
/// The ops that fill the tables which these top-level ops use, also inside functions.
[[nodiscard]] std::vector<OpId> tableInitialisersFor(const Model& model, const OpSet& ops);
} // namespace graft
