#pragma once
#include "ui/document/focus.h"

namespace graft {
/// The ops of a graph that depend on the model's inputs, and not just on weights and constants.
[[nodiscard]] OpSet opsFedByInputs(const Model& model, const std::string& function);

/// What the selected ops or edges give, in file order. A layer's weights do not count if it also gives something else.
[[nodiscard]] std::vector<Tensor> resultsOfSelection(const Focus& focus);

/// For each of the ops, once: the widest scope around it that has none of the others, or else its own name.
[[nodiscard]] Words widestScopesOf(const Graph& graph, std::span<const OpId> ops, std::span<const OpId> others);
} // namespace graft
