#pragma once
#include "model/graph/tensor.h"

namespace graft {
struct ActionContext;

/// Running, verifying, and looking at what they found.
void addRunActions(ActionContext& context);
/// Shows what a tensor of the graph in focus held in the last run, or says why it cannot.
void openResult(ActionContext& context, Tensor tensor);
} // namespace graft
