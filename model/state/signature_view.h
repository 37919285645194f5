#pragma once
#include "model/state/captions.h"

namespace graft {
/// A model's default signature in one graph, for drawing and walking: the body of each call that runs once stands in
/// the call's place, and each output has a Result. Ops keep their names where those are free, and top-level ops their
/// ids.
struct SignatureView {
    /// Its top level is that graph. It is no model to edit, run or save.
    Model model;
    Captions captions;
};

/// Nothing if there is no signature, or if it runs no such call.
[[nodiscard]] std::optional<SignatureView> signatureViewOf(const Model& model);
} // namespace graft
