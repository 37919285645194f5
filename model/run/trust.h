#pragma once
#include "model/run/setup.h"

namespace graft {
/// Throws a RunFailure that names the op if the setup or these ops would write files, read others than the model's
/// own, reach the network or call Python. It goes by op types, and so is no sandbox.
void requireHarmless(const Program& program, const Setup& setup, const OpSet& ops);

/// The same for the functions that only `tf.saved_model.load` runs, on loading or for this signature.
void requireHarmlessObjects(const Model& model, const std::string& signature);
} // namespace graft
