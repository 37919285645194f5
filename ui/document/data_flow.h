#pragma once
#include "ui/document/focus.h"

namespace graft {
/// The ops of a graph that depend on the model's inputs, and not just on weights and constants.
[[nodiscard]] OpSet opsFedByInputs(const Model& model, const std::string& function);

/// What the selected ops or edges give, in file order. A layer's weights do not count if it also gives something else.
[[nodiscard]] std::vector<Tensor> resultsOfSelection(const Focus& focus);
} // namespace graft
