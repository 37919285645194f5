#pragma once

namespace graft {
class PatchBuilder;

/// Erases `_output_shapes` from each op whose data inputs, type or attrs the step changed, and from all behind it.
/// TensorFlow believes a recorded shape, so a stale one gives wrong answers or refuses good input.
void dropStaleShapes(PatchBuilder& patch);
} // namespace graft
