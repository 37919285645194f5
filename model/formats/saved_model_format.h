#pragma once
#include "model/formats/format.h"

namespace graft {
/// A folder with a graph, its checkpoint and its assets. A path names the folder, or the graph's file in it.
[[nodiscard]] const Format& savedModelFormat();
} // namespace graft
