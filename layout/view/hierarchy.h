#pragma once
#include "layout/view/folding.h"
#include "layout/view/group_summary.h"
#include "layout/view/layer_words.h"
#include "model/base/progress.h"
#include "model/shapes/costs.h"

#include <mutex>
#include <unordered_map>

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

    [[nodiscard]] Payload payload(OpId op) const { return m_payloads[op]; }

    /// The layer that the op stands for or is a part of, or null.
    [[nodiscard]] const Layer* layerOf(OpId op) const { return m_layers.contains(op) ? m_layers.at(op) : nullptr; }

    /// As the inspector counts them.
    [[nodiscard]] std::int64_t parametersOf(OpId op) const { return m_parameters[op].value; }

    [[nodiscard]] LayerContext layerContext() const { return {m_graph, m_captions, m_payloads}; }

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
    /// Names the item across edits: `a/b` for a card, `a/b/` for a scope, `a/b_1*` for a stack, and one or more `+`
    /// after the name of any other group.
    [[nodiscard]] std::string key(ItemId id) const;
    /// Worked out when it is first asked for. Any thread may ask.
    [[nodiscard]] const GroupSummary& summaryOf(ItemId id) const;
    /// What a group computes for the rest of the model, the last tensor first: no weight, and nothing that only side
    /// work reads.
    [[nodiscard]] std::vector<Tensor> resultsOf(ItemId id) const;

    /// The edges between cards that may be drawn as curves.
    [[nodiscard]] const std::vector<Edge>& edges() const { return m_edges; }

    /// Those that are always stubs: between roles, in masses of control edges, or to an op that is not drawn.
    [[nodiscard]] const std::vector<Edge>& stubEdges() const { return m_stubEdges; }

    /// The ops that wait for very many. Their control inputs are stubs too, but are too many to list.
    [[nodiscard]] const std::vector<OpId>& massWaiters() const { return m_massWaiters; }

    /// Whether it is a part of another op's card.
    [[nodiscard]] bool isFolded(OpId op) const { return m_folding.host[op] != op && m_folding.host[op] != noOp; }

private:
    [[nodiscard]] Item cardFor(OpId id, int depth, Role role) const;
    void buildItems(std::span<const int> depths, std::span<const Role> roles);
    void listOps();
    void listWeights();
    /// Needs no items, and so can run while they are built.
    void listEdges(std::span<const Role> roles);

    Graph m_graph;
    ViewOptions m_options;
    Captions m_captions;
    std::vector<Payload> m_payloads;
    std::vector<Figure> m_parameters;
    /// They point into the captions.
    std::unordered_map<OpId, const Layer*> m_layers;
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
    std::vector<OpId> m_massWaiters;
    mutable std::mutex m_summariesMutex;
    mutable std::unordered_map<ItemId, GroupSummary> m_summaries;
};

using HierarchyPtr = std::shared_ptr<const Hierarchy>;

/// A box with more neighbours than this on one side is a hub, whose edges off the main path become stubs.
constexpr int hubDegree = 12;
} // namespace graft
