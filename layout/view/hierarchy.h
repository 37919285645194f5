#pragma once
#include "layout/view/folding.h"
#include "layout/view/item.h"
#include "model/base/progress.h"

namespace graft {
/// One input of one op: input `slot` of `consumer` reads `source`. A picture shows it in a curve, a stub or a row.
struct Edge {
    Tensor source;
    OpId consumer = noOp;
    int slot = 0;

    bool operator==(const Edge&) const = default;
};

/// All that can be said of a graph's picture before knowing which scopes are open. Immutable.
class Hierarchy {
public:
    Hierarchy(Graph graph, ViewOptions options, Captions captions = {}, const Progress& progress = {});

    [[nodiscard]] const Graph& graph() const { return m_graph; }

    [[nodiscard]] const ViewOptions& options() const { return m_options; }

    [[nodiscard]] const Folding& folding() const { return m_folding; }

    [[nodiscard]] const Captions& captions() const { return m_captions; }

    [[nodiscard]] int itemCount() const { return static_cast<int>(m_items.size()); }

    [[nodiscard]] const Item& item(ItemId id) const { return m_items[id]; }

    [[nodiscard]] std::vector<ItemId> children(ItemId id) const;

    [[nodiscard]] bool encloses(ItemId outer, ItemId inner) const { return outer <= inner && inner < item(outer).end; }

    /// The card that stands for the op, or noItem.
    [[nodiscard]] ItemId cardOf(OpId op) const { return op >= 0 && op < std::ssize(m_cards) ? m_cards[op] : noItem; }

    /// Every op that the item stands for. A card's own op comes first.
    [[nodiscard]] std::span<const OpId> opsOf(ItemId id) const;
    /// How many of those are the file's ops, and not arguments, results or missing ones. Every view shows this count.
    [[nodiscard]] int opCount(ItemId id) const;
    /// The captioned weights that the item's cards read, in the order of the cards. A shared one may repeat.
    [[nodiscard]] std::span<const OpId> weightsOf(ItemId id) const;
    /// The name without the enclosing scope's path.
    [[nodiscard]] std::string_view shortName(ItemId id) const;
    /// Names the item across edits: `a/b` for a card, `a/b/` for a scope, `a/b_1*` for a stack.
    [[nodiscard]] std::string key(ItemId id) const;

    /// The edges between cards that may be drawn as curves.
    [[nodiscard]] const std::vector<Edge>& edges() const { return m_edges; }

    /// Those that are always stubs: between roles, in masses of control edges, or to an op that is not drawn.
    [[nodiscard]] const std::vector<Edge>& stubEdges() const { return m_stubEdges; }

private:
    void listOps();
    void listWeights();
    void listEdges();

    Graph m_graph;
    ViewOptions m_options;
    Captions m_captions;
    Folding m_folding;
    std::vector<Item> m_items;
    std::vector<ItemId> m_cards;
    /// Sorted by card, with the position of each item's first.
    std::vector<OpId> m_ops;
    std::vector<int> m_firstOps;
    /// By item: how many of the file's ops come before its own.
    std::vector<int> m_nodesBefore;
    /// Sorted by card, like the ops.
    std::vector<OpId> m_weights;
    std::vector<int> m_firstWeights;
    std::vector<Edge> m_edges;
    std::vector<Edge> m_stubEdges;
};

using HierarchyPtr = std::shared_ptr<const Hierarchy>;

/// A box with more neighbours than this on one side is a hub, whose edges become stubs.
constexpr int hubDegree = 12;
} // namespace graft
