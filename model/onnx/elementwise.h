#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addElementwise(LoweringTable& table);

/// An expression of operands that broadcast, in the layout that serves them best.
[[nodiscard]] Value elementwise(Net& net, std::string_view expression, Values operands);
} // namespace graft::onnx
