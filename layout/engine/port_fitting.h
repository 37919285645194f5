#pragma once
#include "layout/engine/layered_graph.h"

#include <span>

namespace graft {
/// An edge with the places where it meets its two nodes, measured from their centres.
struct OffsetEdge {
    LayeredGraph::Edge edge;
    double upperOffset = 0;
    double lowerOffset = 0;
};

/// Graphviz takes every edge to meet a box in the middle, but an open scope has its ports where its own layout put
/// them. This reorders and shifts rows wherever that uncrosses or shortens the edges as they really run.
void fitToPorts(const LayeredGraph& graph, std::span<const OffsetEdge> offsetEdges, std::vector<double>& centres);
} // namespace graft
