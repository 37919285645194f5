#pragma once
#include "layout/engine/placer.h"
#include "layout/scene/scene.h"

namespace graft {
/// The picture of a graph with these scopes open. The same arguments give the same picture, as long as the helper
/// answers; where it does not, the stand-by layout steps in. Throws only Cancelled.
[[nodiscard]] Scene layOut(HierarchyPtr hierarchy, const Expansion& expansion, const TextMetrics& metrics,
                           Placer& placer, const Progress& progress = {});
} // namespace graft
