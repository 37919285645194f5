#pragma once
#include "ui/document/workspace.h"
#include "ui/walk/model_parts.h"

namespace graft {
/// The op or tensor of exactly this name; failing that, the ops that it matches as a regular expression, which is tried
/// on tensor names if it holds a colon. Throws an Error if there are none.
[[nodiscard]] std::vector<OpOrTensor> endsMatching(const Graph& graph, const std::string& text);
/// An op stands for all its outputs.
[[nodiscard]] std::vector<Tensor> tensorsOf(const Graph& graph, std::span<const OpOrTensor> ends);

/// What keeps only the walk. Where it starts from forward seeds, what they read is cut.
[[nodiscard]] Extraction extractionOf(const Workspace& workspace);
/// The shell command that prints the walk.
[[nodiscard]] std::string walkCommandLine(const Workspace& workspace);
/// A sentence on the result, or on how to get one.
[[nodiscard]] QString walkSummary(const Workspace& workspace);
} // namespace graft
