#pragma once
#include "model/values/shape.h"

namespace graft {

/// The array in the bytes of a `.npy` file. Throws an Error that gives the cause but no path.
[[nodiscard]] tf::TensorProto parseNpy(std::string_view bytes);

} // namespace graft
