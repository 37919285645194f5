#pragma once

namespace graft {
class PatchBuilder;

/// The one place that knows the names outside `input`. After a step's own changes, it makes them follow the ops
/// that were renamed, and lose those that are gone.
void followReferences(PatchBuilder& patch);
} // namespace graft
