#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addImages(LoweringTable& table);

/// For a Reshape that ends tiles and reshapes which together repeat each pixel, as Keras upsamples. Else nothing.
[[nodiscard]] std::optional<Value> upsampling(Site& site);
} // namespace graft::onnx
