#pragma once
#include "model/shapes/shapes.h"

namespace tensorflow {
class TensorInfo;
}

namespace graft {
class PatchBuilder;

/// How a signature names and describes a top-level tensor.
[[nodiscard]] tf::TensorInfo tensorInfoOf(const Graph& graph, Tensor tensor, const Shape& shape);

/// After a step's own changes: gives each signature the Placeholders that it has come to need as inputs, and corrects
/// the dtypes and shapes that it declares.
void updateSignatures(PatchBuilder& patch);
} // namespace graft
