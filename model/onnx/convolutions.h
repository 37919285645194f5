#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addConvolutions(LoweringTable& table);

/// For a BatchToSpaceND that ends a dilated convolution, as TensorFlow spells that. Else nothing.
[[nodiscard]] std::optional<Value> dilatedConvolution(Site& site);
} // namespace graft::onnx
