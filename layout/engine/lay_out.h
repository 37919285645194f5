#pragma once
#include "layout/engine/placer.h"
#include "layout/scene/scene.h"

namespace graft {
class Routes;

/// The picture of a graph with these scopes open. The same arguments give the same picture, as long as the helper
/// answers; where it does not, the stand-by layout steps in. Throws only Cancelled.
///
/// `routes` spares work and changes nothing in the picture: pieces that look as they did in an earlier one are not
/// placed again. It is replaced by this picture's routes, or by null if those are not worth keeping.
///
/// With the picture from `before` an edit, columns start where they did, unless that has become much worse.
[[nodiscard]] Scene layOut(HierarchyPtr hierarchy, const Expansion& expansion, const TextMetrics& metrics,
                           Placer& placer, const Progress& progress = {},
                           std::shared_ptr<const Routes>* routes = nullptr, const Scene* before = nullptr);
} // namespace graft
