#pragma once

#include "model/graph/model.h"
#include "model/state/captions.h"
#include "model/state/variable_names.h"

namespace graft {
/// A model from its inputs to its outputs in one graph, for drawing and walking: the body of each call that runs once
/// stands in the call's place, and each output has a Result. Top-level ops keep their ids. Ops keep their names, so
/// that steps find them through the calls; a name that is taken gets `#2`, which no step accepts.
struct SignatureView {
    /// Its top level is that graph. It is no model to edit, run or save.
    Model model;
    /// For each function that is drawn in place: what is added to the ids of its ops. These outlast small edits.
    std::map<std::string, OpId> offsets = {};
    /// The file's, as every panel gives it.
    std::int64_t opCount = 0;
    /// Of its first Result, or noOp.
    OpId firstOutput = noOp;

    /// The id in the view of one of the file's ops, or noOp.
    [[nodiscard]] OpId idOf(const std::string& function, OpId op) const;
    /// The reverse. A Result stands for no op, and comes back as it is.
    [[nodiscard]] OpInModel sourceOf(OpId id) const;
};

using ViewPtr = std::shared_ptr<const SignatureView>;

/// Of the default signature, or else of the model's held or likely outputs. Very many of those get no Results.
[[nodiscard]] ViewPtr signatureViewOf(const Model& model);

/// By id in the view: the file's ops that each stands for. An op that runs functions stands for their ops too, and the
/// first output for the calls and wrappers that the view hides.
[[nodiscard]] std::vector<std::vector<OpSource>> sourcesOf(const SignatureView& view, const Model& file);
} // namespace graft
