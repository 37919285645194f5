#pragma once
#include "model/diff/diff.h"
#include "model/diff/function_pairs.h"
#include "model/diff/op_pairs.h"

namespace graft {
/// Two graphs, and what is known to be the same in them.
struct GraphComparison {
    const Graph& a;
    const Graph& b;
    const OpPairs& ops;
    const FunctionPairs& functions;
    const Progress& progress;
};

/// How op `before` of `a` differs from op `after` of `b`. Empty if it does not. Leaves the function's names empty.
[[nodiscard]] std::optional<OpDifference> opDifference(const GraphComparison& graphs, OpId before, OpId after);
} // namespace graft
