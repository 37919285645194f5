#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
/// Adds up terms that have the axes of the op's result, and one more at the end.
[[nodiscard]] Wire sumOfLastAxis(const Site& site, Wire terms);

void addReductions(LoweringTable& table);
} // namespace graft::onnx
