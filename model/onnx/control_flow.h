#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addControlFlow(LoweringTable& table);

/// Adds an If. Each function runs with the net in its branch, and gives the same number of values, of those dtypes.
[[nodiscard]] Wires branch(Net& net, Wire condition, const std::vector<DType>& types,
                           const std::function<Values(bool)>& side);
} // namespace graft::onnx
