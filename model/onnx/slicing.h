#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addSlicing(LoweringTable& table);

/// Backwards along one axis. Twice costs nothing.
[[nodiscard]] Value reversed(Net& net, const Value& value, int axis);
} // namespace graft::onnx
