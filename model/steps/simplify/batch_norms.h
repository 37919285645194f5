#pragma once
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Moves a fused batch norm, or a multiplication by a constant, into the weights of the convolution or the product
/// before it, or into an earlier multiplication. Biases on the way are scaled too.
bool foldScale(WorkGraph& graph, OpId id);
} // namespace graft
