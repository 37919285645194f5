#pragma once
#include "model/graph/tensor.h"

namespace graft {
struct ActionContext;

/// Running, verifying, and looking at what they found.
void addRunActions(ActionContext& context);
/// Runs the file in TensorFlow Lite, and says whether it gives the open model's outputs.
void compareWithLiteFile(ActionContext& context, const std::string& path);

/// Shows what a tensor of the graph in focus held in the last run, or says why it cannot.
void openResult(ActionContext& context, Tensor tensor);
} // namespace graft
