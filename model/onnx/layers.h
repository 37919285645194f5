#pragma once
#include "model/onnx/scope.h"

namespace graft::onnx {
/// For the last op of a named form that ONNX has an operator for, or a shorter spelling. Else nothing.
[[nodiscard]] std::optional<Value> layerEndingAt(Site& site);
} // namespace graft::onnx
