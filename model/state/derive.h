#pragma once
#include "model/base/diagnostic.h"
#include "model/graph/model.h"

namespace graft {
struct DerivedModel {
    Model model;
    /// On what Python will miss.
    Diagnostics warnings = {};
};

/// The model as it must be written to a file of this kind. The top level is the truth: the saver, the init op, the
/// collections of variables, the object graph and the checkpoint's keys follow from it. What no edit has touched stays
/// as it is. Throws a Refusal if `tf.saved_model.load` cannot be made to run the top level.
[[nodiscard]] DerivedModel deriveForSaving(Model model, Capabilities format);
/// The part of that which a session needs to run it: the saver and the init op.
[[nodiscard]] Model deriveForSession(Model model);
} // namespace graft
