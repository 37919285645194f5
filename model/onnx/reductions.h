#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addReductions(LoweringTable& table);
} // namespace graft::onnx
