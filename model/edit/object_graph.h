#pragma once
#include <string_view>

namespace graft {
class PatchBuilder;

/// While there is an object graph, `tf.saved_model.load` ignores the top level and the signatures. This drops it, if
/// there is one, and tells the user why and what that costs.
void dropObjectGraph(PatchBuilder& patch, std::string_view reason);

/// Drops it if the step has changed what that loader would not see, or removed what it needs.
void keepLoadersAgreeing(PatchBuilder& patch);
} // namespace graft
