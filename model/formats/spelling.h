#pragma once
#include "model/graph/graph.h"

namespace graft {
/// Inputs are spelt `node:1` at the top level, and `node:out_arg:0` in a function.
enum class Spelling { TopLevel, Function };

/// A stored input, taken apart.
struct InputName {
    std::string_view op;
    /// Holds the port where the spelling gives it directly, or controlPort.
    int port = 0;
    /// In a function, what follows the node's name: `out_arg:0`, or `out_arg` for a whole list.
    std::string_view output = {};
};

[[nodiscard]] InputName parseInput(std::string_view stored, Spelling spelling);

/// The ports, as first and count, that InputName::output stands for. Empty if the producer has no such output.
[[nodiscard]] std::optional<std::pair<int, int>> portsOfOutput(const Op& producer, std::string_view output);

/// The usual spelling of an input.
[[nodiscard]] std::string spellInput(const Graph& graph, Tensor input, Spelling spelling);
/// Appends the tensors that a stored input reads in this graph; nothing if it dangles.
void resolveInput(const Graph& graph, std::string_view stored, Spelling spelling, std::vector<Tensor>& tensors);
} // namespace graft
