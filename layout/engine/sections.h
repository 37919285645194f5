#pragma once
#include "layout/engine/placer.h"

namespace graft {
/// Places connected layered graphs of any size. Each is cut into sections wherever a single edge joins two rows, and
/// at the narrowest places of what is still large. So sections repeat, and stay put when the graph changes elsewhere.
[[nodiscard]] std::vector<Placement> placeInSections(std::span<const LayeredGraph> graphs, Placer& placer,
                                                     Placer::Allowance& allowance, const Progress& progress);
} // namespace graft
