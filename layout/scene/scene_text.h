#pragma once
#include "layout/scene/scene.h"

class QIODevice;

namespace graft {
/// Boxes and edges with their geometry, as docs/command-line.md describes them.
void writeSceneJson(const Scene& scene, QIODevice& out);
/// The same boxes and edges for Graphviz to lay out anew, with open scopes as clusters.
void writeSceneDot(const Scene& scene, QIODevice& out);
} // namespace graft
