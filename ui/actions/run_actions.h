#pragma once
#include "model/graph/tensor.h"

namespace graft {
struct ActionContext;

/// Running, verifying, and looking at what they found.
void addRunActions(ActionContext& context);
/// Runs a `.tflite` or an `.onnx` file, and says whether it gives the open model's outputs.
void compareWithConvertedFile(ActionContext& context, const std::string& path);

/// Shows what a tensor of the graph in focus held in the last run, or says why it cannot.
void openResult(ActionContext& context, Tensor tensor);
} // namespace graft
