#pragma once

#include "model/graph/graph.h"
#include "model/graph/op_set.h"

namespace graft {
/// All that holds a classifier's number of classes.
struct ClassifierHead {
    /// The constant or the variable of its last product, and whether that has the classes first, and not last.
    OpId kernel = noOp;
    bool hasClassesFirst = false;
    std::int64_t classes = 0;
    /// Those with a number for each class, along their last axis: a bias, a scale.
    std::vector<OpId> weights = {};
    /// The Reshape ops of the scores and of those weights, and their constants that end with the number of classes.
    OpSet reshapes = {};
    std::vector<OpId> shapes = {};
};

/// Of the last layer before that output, in a graph without calls between the two. `needed` are the ops that count as
/// readers. Throws a Refusal if there is no such layer, or if anything else relies on which classes there are.
[[nodiscard]] ClassifierHead classifierHeadOf(const Graph& graph, Tensor output, const OpSet& needed);
} // namespace graft
