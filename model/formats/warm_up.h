#pragma once
#include "model/graph/model.h"
#include "model/platform/held_file.h"

namespace graft {
/// Where a SavedModel's folder has the requests that TensorFlow Serving runs on loading. One that fails stops it.
constexpr const char* warmUpFile = "assets.extra/tf_serving_warmup_requests";

/// That file without the requests that fitted the signatures of `opened`, and do not fit those of `edited`. Where a
/// signature has changed, what cannot be read goes too. Nothing if the file can stay as it is.
[[nodiscard]] std::optional<std::string> fittingWarmUpRequests(const HeldFile& file, const Model& opened,
                                                               const Model& edited);
} // namespace graft
