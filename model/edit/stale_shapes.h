#pragma once
#include "model/edit/graph_edits.h"

namespace graft {
class PatchBuilder;

/// Whether both have the same type, data inputs and attrs. Defaults count as given, and `_` attrs do not count.
[[nodiscard]] bool computesTheSame(const Op& before, const Op& after);
/// Whether both have one type, the same data inputs and the same attrs, those with an ignored key aside.
[[nodiscard]] bool agreeButFor(const Op& before, const Op& after, bool (*isIgnored)(std::string_view key));
/// Whether the records differ in more than `_output_shapes`. Attrs count as the same only if they are shared.
[[nodiscard]] bool differsBeyondShapes(const Op& before, const Op& after);
/// The ops of the edited graph that may give other values than before.
[[nodiscard]] std::vector<OpId> changedOps(const Graph& graph, const GraphEdits& edits);
/// The Placeholders that were given another shape.
[[nodiscard]] std::vector<OpId> reshapedInputs(const Graph& graph, const GraphEdits& edits);

/// Whether every tensor of the first shape also has the second.
[[nodiscard]] bool alwaysFits(const Shape& shape, const Shape& recorded);

/// Records another shape for one of a function's arguments, in both places where a header does.
void recordArgumentShape(tf::FunctionDef& header, int index, const Shape& shape);

/// Erases `_output_shapes` from each op whose data inputs, type or attrs the step changed, and from all behind it:
/// in the callers of a changed function too, and in the functions that are passed another shape. The shapes that
/// functions record for their arguments, and an If, a Case or a While for its outputs, are widened until they hold.
/// TensorFlow believes a recorded shape, so a stale one gives wrong answers or refuses good input.
void dropStaleShapes(PatchBuilder& patch);
} // namespace graft
