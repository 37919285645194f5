#pragma once
#include "model/run/run_failure.h"
#include "model/run/runners.h"
#include "model/run/setup.h"

namespace graft {
/// Throws a RunFailure that names the op if the setup or these ops would write files, read others than the model's
/// own, reach the network, call Python or run code that is held in a string, unless each file that the model comes
/// from is trusted. It goes by op types, and so is no sandbox.
void requireHarmless(const TaskLimits& limits, const Program& program, const Setup& setup, const OpSet& ops);

/// The same for the functions that only `tf.saved_model.load` runs, on loading or for this signature.
void requireHarmlessObjects(const TaskLimits& limits, const Model& model, const std::string& signature);

/// The failure for something that a model would do without being trusted to.
[[nodiscard]] RunFailure notTrusted(std::string cause, std::optional<OpInModel> op = {});
} // namespace graft
