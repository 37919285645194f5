#pragma once
#include "model/graph/model.h"

namespace graft {
/// The model's graph as a message on an arena. It borrows tensors, and the nodes that no edit has changed, so it
/// copies no weights. They are shared with the model: never change one through the result.
[[nodiscard]] std::shared_ptr<tf::GraphDef> graphDefOf(const Model& model);

/// A top-level op as it would be saved.
[[nodiscard]] tf::NodeDef nodeDefOf(const Graph& graph, OpId id);
} // namespace graft
