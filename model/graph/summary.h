#pragma once
#include "model/graph/model.h"

namespace graft {
/// Each type with its number of ops, the commonest first.
[[nodiscard]] std::vector<std::pair<std::string, int>> opTypeCounts(const Graph& graph);

/// Sorted, without TensorFlow's own `__saved_model_` entries.
[[nodiscard]] std::vector<std::string> signatureKeys(const Model& model);

/// The versions, then `name = Type[attrs](inputs)` for each op.
[[nodiscard]] std::string nodeListing(const Model& model, std::string_view function = {});
} // namespace graft
