#pragma once
#include "model/run/program.h"

namespace graft {
/// What a session must do before it can run some ops, as a loader would.
struct Setup {
    /// Groups of ops, to be run one after another.
    std::vector<std::vector<OpId>> stages;
    /// The tensor that takes the checkpoint's prefix. Its op is noOp if nothing is restored.
    Tensor checkpoint;
    /// The tensors that take an asset's path, each with that file's path in the model's folder.
    std::map<Tensor, std::string> assets;
    /// The assignments among the stages that give variables their initial values, for lack of stored ones.
    std::vector<OpId> initialValues;
};

/// The tensors that a loader feeds, and not the user.
[[nodiscard]] std::set<Tensor> tensorsFedOnLoading(const Program& program);
[[nodiscard]] Setup setupFor(const Program& program, const OpSet& ops);
} // namespace graft
