#pragma once
#include "model/shapes/shapes.h"

#include <map>

namespace tensorflow {
class TensorInfo;
}

namespace graft {
class PatchBuilder;

/// How a signature names and describes a top-level tensor.
[[nodiscard]] tf::TensorInfo tensorInfoOf(const Graph& graph, Tensor tensor, const Shape& shape);

/// After a step's own changes: gives each signature the Placeholders that it has come to need as inputs, and corrects
/// the dtypes and shapes that it declares. `areEdited` is whether more than the names in them may have changed.
void updateSignatures(PatchBuilder& patch, bool areEdited);

/// Commits. Outputs, in signatures too, that were one of the first tensors are now the second. It does nothing in a
/// function.
void redirectOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves);
} // namespace graft
