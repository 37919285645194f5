#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addIndexing(LoweringTable& table);
} // namespace graft::onnx
