#pragma once

namespace graft {
class PatchBuilder;

/// Checks what a step touched. Throws a Refusal for an error that the model did not have before, unless forced;
/// then, like a new warning, it is reported as a warning.
void validateEdits(PatchBuilder& patch, bool force);
} // namespace graft
