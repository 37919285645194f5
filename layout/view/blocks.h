#pragma once
#include "layout/view/item.h"

namespace graft {
/// Gathers the children of crowded scopes into blocks, repeats, spans and side work, and counts every group's rows.
/// `cards` gives each op's card in the tree, or noItem.
void addBlocks(DraftTree& tree, const Graph& graph, std::span<const int> cards);
} // namespace graft
