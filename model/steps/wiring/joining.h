#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// How another model's top level is joined in.
struct JoinPlan {
    /// Stands before the names of its ops, frames and resources. Any that is still in use gets a suffix.
    std::string prefix;
    /// Its tensors, and those of the graph being edited that their consumers read instead. A control port maps too.
    std::map<Tensor, Tensor> inputs;
    /// Its ops that are left out. `inputs` must map every output of theirs that is read.
    std::set<OpId> skipped;
};

/// Adds their nodes and functions, and returns by their ids the op that each became, or noOp. A function that the model
/// has in the same form is shared, and one that clashes is renamed. Inputs that dangle and are not mapped still dangle.
std::vector<OpId> joinModel(PatchBuilder& patch, const Model& theirs, const JoinPlan& plan);
} // namespace graft
