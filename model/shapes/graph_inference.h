#pragma once
#include "model/graph/op_set.h"
#include "model/shapes/shape_context.h"
#include "model/shapes/shapes.h"

namespace graft {
class CallInference;

/// The outcome for one graph.
struct Inferred {
    std::shared_ptr<Shapes> shapes;
    /// For a function, in the order of its signature's outputs.
    std::vector<Fact> results;
    /// What it was called with.
    std::shared_ptr<const std::vector<Fact>> arguments = {};
    /// By op id and port, if they were asked for.
    std::vector<std::vector<Fact>> facts = {};
};

struct InferenceInputs {
    /// For a function, in the order of its signature's inputs.
    std::vector<Fact> arguments = {};
    /// False if the body's `_output_shapes` were recorded for other arguments than these.
    bool trustsRecords = true;
    /// If given, only these ops and what they need are inferred.
    std::optional<std::span<const OpId>> wanted = {};
    /// Know and refuse only what TensorFlow does when it imports the graph: it follows no loop and no call.
    bool isImport = false;
    /// Ops that callers may feed, whose values are therefore not known. May be null.
    const OpSet* fed = nullptr;
    bool keepsFacts = false;
};

/// Applies each op's rule in order, and goes round loops until nothing changes.
[[nodiscard]] Inferred inferGraph(const Graph& graph, const InferenceInputs& inputs, CallInference& calls);
} // namespace graft
