#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// Fills the model's top level, library and graph header. It takes the nodes and functions out of `stored`, which must
/// lie on an arena (see makeOnArena), and copies no weights. `model.origin` is consulted for custom ops' definitions.
void readGraph(const std::shared_ptr<tf::GraphDef>& stored, Model& model, const Progress& progress = {});

} // namespace graft
