#pragma once
#include "model/state/captions.h"
#include "model/state/variable_names.h"

namespace graft {
/// A model's default signature in one graph, for drawing and walking: the body of each call that runs once stands in
/// the call's place, and each output has a Result. Top-level ops keep their ids. Ops keep their names, so that steps
/// find them through the calls; a name that is taken gets `#2`, which no step accepts.
struct SignatureView {
    /// Its top level is that graph. It is no model to edit, run or save.
    Model model;
    /// For each function that is drawn in place: what is added to the ids of its ops. These outlast small edits.
    std::map<std::string, OpId> offsets;
    /// By id: the file's ops that each stands for.
    std::vector<std::vector<OpSource>> sources;

    /// The id in the view of one of the file's ops, or noOp.
    [[nodiscard]] OpId idOf(const std::string& function, OpId op) const;
    /// The reverse. A Result stands for no op, and comes back as it is.
    [[nodiscard]] OpInModel sourceOf(OpId id) const;
};

/// Nothing if there is no signature, or if the model has neither such a call nor an object graph.
[[nodiscard]] std::optional<SignatureView> signatureViewOf(const Model& model);
/// The same for the top level of a window, where a model that is no more than one function is shown by that function.
[[nodiscard]] std::optional<SignatureView> viewOfTopLevel(const Model& model);
} // namespace graft
