#pragma once
#include "model/graph/model.h"

namespace graft {
/// What the model has that this format cannot hold, such as "2 signatures". Empty if saving loses nothing.
[[nodiscard]] std::vector<std::string> leftBehind(const Model& model, FileFormat format);
} // namespace graft
