#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addLists(LoweringTable& table);

/// A list as a sequence, in which form it can change.
[[nodiscard]] Wire sequenceOf(Net& net, const Value& list);
} // namespace graft::onnx
