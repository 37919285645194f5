#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// What simplifying one graph must leave as it is.
struct Protection {
    /// They stay, with their names and values.
    OpSet kept;
    /// Those of them whose outputs after the first count too.
    OpSet keptWithPorts;
    /// Those of them that were not asked for, but merely have no reader. One that can never run may go.
    OpSet unread;
    /// They keep their names and values for as long as something needs them.
    OpSet named;
    /// Callers or loaders may feed them, so nothing follows from what they compute.
    OpSet fed;
    /// No pass touches them, as with the saver.
    OpSet fixed;
    /// The model can still be trained, so ops that only change gradients stay.
    bool keepsGradients = false;
};

/// For these outputs; if there is none, for the signatures', or else for the model's own.
/// With `keepsUnread`, every op that nothing reads is an output too.
[[nodiscard]] Protection protectionOfTopLevel(const Model& model, std::span<const Tensor> outputs, bool keepsUnread);
/// For the results of a function, and its effects.
[[nodiscard]] Protection protectionOfBody(const Graph& body, bool keepsUnread);

} // namespace graft
