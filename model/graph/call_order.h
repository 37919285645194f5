#pragma once
#include "model/graph/model.h"

namespace graft {
/// The functions that the graph reaches, each after those that it calls, as far as recursion allows.
[[nodiscard]] std::vector<const Function*> calleesFirst(const Model& model, const Graph& graph);

} // namespace graft
