#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// Fills the model's top level, library and shell. It takes the nodes and functions out of `stored`, which must lie
/// on an arena (see makeOnArena), and copies no weights. `model.meta` is consulted for the definitions of custom ops.
void readGraph(const std::shared_ptr<tf::GraphDef>& stored, Model& model, const Progress& progress = {});

/// A model of a copy of the message.
[[nodiscard]] Model modelOf(const tf::GraphDef& graph);
} // namespace graft
