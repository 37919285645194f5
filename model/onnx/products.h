#pragma once
#include "model/onnx/lowerings.h"

namespace graft::onnx {
void addProducts(LoweringTable& table);

/// For a Reshape that only undoes the flattening before a MatMul: that product on the whole tensor. Else nothing.
[[nodiscard]] std::optional<Value> unflattenedProduct(Site& site);
/// For an addition of a constant that the product before it can take as its bias. Else nothing.
[[nodiscard]] std::optional<Value> productWithBias(Site& site);
} // namespace graft::onnx
