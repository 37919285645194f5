#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// The ops of the patch's graph that the meta graph names: in signatures, the saver and collections.
[[nodiscard]] OpSet opsNamedByMeta(const PatchBuilder& patch);

/// What may have lost its purpose when some ops were replaced.
struct Leftovers {
    /// These go if nothing needs them, even if they have an effect.
    OpSet replaced;
    /// These, and whatever only they or the replaced ops needed, go if nothing needs them and they have no effect.
    std::vector<OpId> inputs;
    /// These stay, as do inputs of the model, variables, and what the meta graph names.
    OpSet kept;
};

/// It commits.
void removeLeftovers(PatchBuilder& patch, const Leftovers& leftovers);

/// Commits. Signatures that gave one of the first tensors give the second. It does nothing in a function.
void redirectSignatureOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves);

/// For an op that has come to compute something else: drops the custom gradient that its readers declare for it.
void dropCustomGradient(PatchBuilder& patch, OpId id);
} // namespace graft
