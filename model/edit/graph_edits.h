#pragma once
#include "model/graph/graph.h"

#include <map>
#include <set>
#include <unordered_map>

namespace graft {
/// What a step has done to one graph so far: the evidence from which its bookkeeping is worked out.
struct GraphEdits {
    /// The record that each touched op had when the step began; null for an added op.
    std::map<OpId, OpPtr> before;
    /// For an added op, the op that it is a copy of.
    std::unordered_map<OpId, OpId> originals;
    /// Where references to an output of a removed op go instead.
    std::map<Tensor, Tensor> successors;
    /// Ops that may give other shapes, though their records are the same.
    std::vector<OpId> reshaped;
};
} // namespace graft
