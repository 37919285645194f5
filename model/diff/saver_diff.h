#pragma once
#include "model/graph/library.h"

namespace graft {
// TensorFlow 2 traces a function that saves and one that restores. Keras hands them its variables in an order that
// changes from export to export, and with it change the names of their ops and the order of their callers' inputs.

[[nodiscard]] bool isTracedSaver(std::string_view function);
[[nodiscard]] bool callsTracedSaver(const Op& op);
/// Whether the op is the string in which the saver describes the checkpoint's objects, in that same order.
[[nodiscard]] bool isSaversDescription(const Graph& graph, OpId id);

/// One line on how two such functions differ, whatever their order. Empty if they do not.
[[nodiscard]] std::optional<std::string> saverDifference(const Function& a, const Function& b);
} // namespace graft
