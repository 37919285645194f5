#pragma once
#include "model/graph/graph.h"

namespace graft {
/// The op's attrs, with the counts, dtypes and dtype lists that it lacks worked out from its data inputs, which are
/// tensors of `graph`. What the inputs leave open stays unset.
[[nodiscard]] Attrs withImpliedAttrs(const Graph& graph, const Op& op);
/// The same from the dtypes of its data inputs.
[[nodiscard]] Attrs withImpliedAttrs(Op op, std::span<const DType> inputs);

/// Whether the op's inputs decide that attr.
[[nodiscard]] bool followsFromInputs(const tf::OpDef& definition, const std::string& key);
} // namespace graft
