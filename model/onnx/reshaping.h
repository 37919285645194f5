#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addReshaping(LoweringTable& table);

/// The sizes of the tensor, as int64.
[[nodiscard]] Wire shapeOf(Net& net, const Value& value);
/// With one more axis, of size 1.
[[nodiscard]] Value expanded(const Value& value, int axis);
/// Without an axis of size 1.
[[nodiscard]] Value squeezed(Value value, int axis);
} // namespace graft::onnx
