#pragma once
#include "model/graph/graph.h"

namespace graft {
/// The op's attrs, with the counts, dtypes and dtype lists that it lacks worked out from its data inputs, which are
/// tensors of `graph`. What the inputs leave open stays unset.
[[nodiscard]] Attrs withImpliedAttrs(const Graph& graph, Op op);
} // namespace graft
