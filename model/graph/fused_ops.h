#pragma once
#include "model/graph/model.h"

#include <functional>

namespace graft {
/// The definitions of the two types that TensorFlow.js has and TensorFlow lacks.
[[nodiscard]] std::shared_ptr<const OpTable> tfjsOnlyOps();

/// `_FusedConv2D`, `FusedDepthwiseConv2dNative`, `_FusedMatMul` or `Prelu`, in a form that plain ops can take the place
/// of.
[[nodiscard]] bool isFusedOp(const Op& op);
/// The last of those plain ops, under the fused op's name. The others go to `add`, which must make their names free.
[[nodiscard]] Op unfuse(const Op& fused, const std::function<OpId(Op)>& add);
/// If the model came from TensorFlow.js, with every fused op replaced so. All ops keep their ids.
[[nodiscard]] Model withPlainOps(Model model);
} // namespace graft
