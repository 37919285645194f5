#pragma once
#include "model/onnx/scope.h"

namespace graft::onnx {
/// One LSTM or GRU node.
struct Recurrence {
    std::string type;
    /// With the time first.
    Wire sequence;
    bool isBackward = false;
    /// W, R and B, each with a first axis for the direction.
    Arrays weights = {};
    NodeAttrs attrs = {};
    /// Empty if they are zeros.
    Wires initialStates = {};
    Wires results = {};
};

/// For a While that runs an LSTM or a GRU over a whole sequence, and does nothing else that is read. Else nothing.
[[nodiscard]] std::optional<Values> recurrentLayer(Site& site);

/// For the concatenation of the same result of two such layers that run over one sequence in both directions.
[[nodiscard]] std::optional<Value> bothDirections(Net& net, const Value& forward, const Value& backward, int axis);
} // namespace graft::onnx
