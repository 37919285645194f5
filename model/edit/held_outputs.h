#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// Makes these top-level tensors the outputs of a model that is left without a signature.
void chooseOutputs(PatchBuilder& patch, std::vector<Tensor> tensors);

/// For a step that has removed all that was cut off: whatever is still unread counts as if it had been on opening.
void settleOutputs(PatchBuilder& patch);

/// Outputs that were one of the first tensors are now the second.
void redirectHeldOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves);

/// After a step's own changes: the outputs follow their ops, and what was cut off is noted as none. The first step has
/// them guessed, from the model as it was opened.
void followOutputs(PatchBuilder& patch);
} // namespace graft
