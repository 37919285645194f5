#include "layout/view/hierarchy.h"

#include "layout/view/blocks.h"
#include "layout/view/disjoint_sets.h"
#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/platform/two_cores.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <ranges>

// Everything here depends on the graph alone, so it is worked out once and serves every expansion. Each op gets a role,
// parameters are folded into their consumers, and the ops that are left become cards in a tree of scopes and blocks.
// Last, the edges between cards are sorted into those that may become curves and those that would only clutter the
// picture, which are always stubs.

namespace graft {
namespace {
/// The longest path to each op, on which parameters do not count.
std::vector<int> flowDepths(const Graph& graph, std::span<const OpId> order, const Folding& folding)
{
    std::vector<int> depths(graph.idLimit(), -1);
    for (const OpId id : order) {
        if (folding.rows.contains(id))
            continue;
        int deepest = -1;
        for (const Tensor input : graph.op(id).inputs)
            deepest = std::max(deepest, depths[input.op]);
        depths[id] = deepest + 1;
    }
    return depths;
}

/// Scraps that are not connected to the bulk of the model, such as unused Placeholders, are no part of its main path.
void setScrapsAside(const Graph& graph, const Folding& folding, std::vector<Role>& roles)
{
    constexpr int scrapFraction = 50;
    const auto isOnPath = [&](OpId id) { return roles[id] == Role::Main && folding.host[id] == id; };
    DisjointSets pieces(graph.idLimit());
    std::vector<OpId> ops = graph.ops();
    std::erase_if(ops, std::not_fn(isOnPath));
    for (const OpId id : ops)
        for (const Tensor input : graph.op(id).inputs)
            if (isOnPath(input.op))
                pieces.join(id, input.op);
    std::vector<int> sizes(graph.idLimit());
    int largest = 0;
    for (const OpId id : ops) {
        int& size = sizes[pieces.leaderOf(id)];
        ++size;
        largest = std::max(largest, size);
    }
    for (const OpId id : ops)
        if (sizes[pieces.leaderOf(id)] * scrapFraction < largest)
            roles[id] = Role::Housekeeping;
}

/// So is what is computed from weights alone and serves no other part, such as a regulariser or a table's initialiser.
void setIdleWorkAside(const Graph& graph, std::span<const OpId> order, std::span<const Payload> payloads,
                      std::vector<Role>& roles)
{
    constexpr std::size_t smallGraph = 24;
    for (const OpId id : std::views::reverse(order.size() > smallGraph ? order : std::span<const OpId>())) {
        const auto serves = [&](const Use& use) { return roles[use.op] == Role::Main; };
        if (roles[id] == Role::Main && payloads[id] == Payload::Weights && graph.op(id).kind == OpKind::Node &&
            std::ranges::none_of(graph.uses(id), serves))
            roles[id] = Role::Housekeeping;
    }
}

template <typename End>
bool hasManyControlEdges(std::span<const End> ends)
{
    int count = 0;
    return std::ranges::any_of(ends, [&](const End& end) { return end.isControl() && ++count > hubDegree; });
}

OpSet capturedArguments(const Captions& captions)
{
    OpSet captured;
    for (const OpId id : std::views::keys(captions.weights))
        captured.insert(id);
    return captured;
}
} // namespace

Hierarchy::Hierarchy(Graph graph, ViewOptions options, Captions captions, const Progress& progress)
    : m_graph(std::move(graph))
    , m_options(std::move(options))
    , m_captions(std::move(captions))
{
    const bool isLarge = m_graph.idLimit() >= manyOps;
    auto payloads = beside(isLarge, [this] { return payloadsOf(m_graph, capturedArguments(m_captions)); });
    const std::vector<OpId> order = topologicalOrder(m_graph);
    std::vector<Role> roles = rolesOf(m_graph, order);
    m_parameters = parameterCounts(m_graph, roles);
    for (const auto& [id, weight] : m_captions.weights)
        if (m_graph.op(id).kind == OpKind::Argument)
            m_parameters[id].value = elementCount(weight.shape).value_or(0);
    for (const Layer& layer : m_captions.layers)
        for (const OpId part : layer.parts)
            m_layers[part] = &layer;
    for (const Layer& layer : m_captions.layers)
        m_layers[layer.op] = &layer;
    m_payloads = payloads.get();
    if (!m_options.only)
        setIdleWorkAside(m_graph, order, m_payloads, roles);
    m_folding = foldParameters(m_graph, order, roles, m_options, m_captions);
    if (!m_options.only)
        setScrapsAside(m_graph, m_folding, roles);
    progress.throwIfCancelled();
    auto edges = beside(isLarge, [&] { listEdges(roles); });
    buildItems(flowDepths(m_graph, order, m_folding), roles);
    assert(item(rootItem).end == itemCount());
    progress.throwIfCancelled();
    listOps();
    listWeights();
    edges.get();
}

Item Hierarchy::cardFor(OpId id, int depth, Role role) const
{
    const Op& op = m_graph.op(id);
    Item card{.kind = ItemKind::Card,
              .role = role,
              .payload = m_payloads[id],
              .op = id,
              .name = op.name,
              .firstDepth = depth,
              .lastDepth = depth};
    // An output may give only sizes.
    card.isEnd = isDataResult(op);
    if (role != Role::Main || card.payload != Payload::Data)
        return card;
    const auto key = m_captions.keys.lower_bound({id, 0});
    const bool isLast = m_graph.uses(id).empty() && op.name.find('/') == std::string::npos;
    card.isEnd =
        op.inputs.empty() || isLast || isDataSource(op) || (key != m_captions.keys.end() && key->first.op == id);
    card.dataOps = 1;
    const Layer* layer = layerOf(id);
    card.layers = (layer && layer->isRecurrent() ? layer->op == id : isProduct(op)) ? 1 : 0;
    card.fingerprint = std::hash<std::string>()(card.layers == 0 ? op.type
                                                : layer          ? layerWord(*layer)
                                                                 : layerWord(layerContext(), op));
    return card;
}

void Hierarchy::buildItems(std::span<const int> depths, std::span<const Role> roles)
{
    std::vector<Item> cards;
    cards.reserve(m_graph.idLimit());
    for (const OpId id : m_graph.ops())
        if (m_folding.host[id] == id)
            cards.push_back(cardFor(id, depths[id], roles[id]));
    DraftTree tree = buildScopeTree(m_graph, cards, m_options.scopes);
    if (m_options.scopes && m_options.blocks) {
        std::vector<int> nodes(m_graph.idLimit(), noItem);
        for (int node = 0; node < std::ssize(tree.nodes); ++node)
            if (tree.nodes[node].item.op != noOp)
                nodes[tree.nodes[node].item.op] = node;
        addBlocks(tree, m_graph, nodes);
    }
    m_items = tree.inPreorder();
}

void Hierarchy::listOps()
{
    m_cards.assign(m_graph.idLimit(), noItem);
    for (ItemId id = 0; id < itemCount(); ++id)
        if (item(id).kind == ItemKind::Card)
            m_cards[item(id).op] = id;
    m_firstOps.assign(itemCount() + 1, 0);
    m_nodesBefore = m_firstOps;
    for (OpId op = 0; op < m_graph.idLimit(); ++op) {
        if (m_folding.host[op] == noOp)
            continue;
        m_cards[op] = m_cards[m_folding.host[op]];
        ++m_firstOps[m_cards[op] + 1];
        m_nodesBefore[m_cards[op] + 1] += m_graph.op(op).kind == OpKind::Node ? 1 : 0;
    }
    std::partial_sum(m_nodesBefore.begin(), m_nodesBefore.end(), m_nodesBefore.begin());
    std::partial_sum(m_firstOps.begin(), m_firstOps.end(), m_firstOps.begin());
    m_ops.resize(m_firstOps.back());
    std::vector<int> next = m_firstOps;
    for (const bool ownOps : {true, false})
        for (OpId op = 0; op < m_graph.idLimit(); ++op)
            if (m_cards[op] != noItem && (m_folding.host[op] == op) == ownOps)
                m_ops[next[m_cards[op]]++] = op;
}

void Hierarchy::listWeights()
{
    m_firstWeights.assign(itemCount() + 1, 0);
    if (m_captions.weights.empty())
        return;
    for (ItemId id = 0; id < itemCount(); ++id) {
        if (item(id).kind == ItemKind::Card)
            for (const Tensor input : m_graph.op(item(id).op).dataInputs())
                if (m_folding.rows.contains(input.op) && m_captions.weight(m_folding.parameter[input.op]))
                    m_weights.push_back(m_folding.parameter[input.op]);
        m_firstWeights[id + 1] = std::ssize(m_weights);
    }
}

void Hierarchy::listEdges(std::span<const Role> roles)
{
    std::vector<bool> ordersMany(m_graph.idLimit());
    for (const OpId id : m_graph.ops())
        ordersMany[id] = hasManyControlEdges(m_graph.uses(id));
    for (const OpId id : m_graph.ops()) {
        const std::span<const Tensor> inputs = m_graph.op(id).inputs;
        const bool showsWaiting = m_options.controlEdges && !isFolded(id);
        const bool waitsForMany = hasManyControlEdges(inputs);
        if (showsWaiting && waitsForMany)
            m_massWaiters.push_back(id);
        const OpId to = m_folding.host[id];
        for (int slot = 0; slot < std::ssize(inputs); ++slot) {
            const Tensor source = inputs[slot];
            if (source.isControl() && (waitsForMany || !showsWaiting || isFolded(source.op)))
                continue;
            const OpId from = m_folding.host[source.op];
            if (from == to || m_folding.rows.contains(source.op))
                continue;
            const bool isStub = (source.isControl() && ordersMany[source.op]) || from == noOp || to == noOp ||
                                isFolded(id) || roles[from] != roles[to];
            (isStub ? m_stubEdges : m_edges).push_back({source, id, slot});
        }
    }
}

std::vector<ItemId> Hierarchy::children(ItemId id) const
{
    std::vector<ItemId> ids;
    for (ItemId child = id + 1; child < item(id).end; child = item(child).end)
        ids.push_back(child);
    return ids;
}

std::span<const OpId> Hierarchy::opsOf(ItemId id) const
{
    return {m_ops.begin() + m_firstOps[id], m_ops.begin() + m_firstOps[item(id).end]};
}

int Hierarchy::opCount(ItemId id) const
{
    return m_nodesBefore[item(id).end] - m_nodesBefore[id];
}

std::span<const OpId> Hierarchy::weightsOf(ItemId id) const
{
    return {m_weights.begin() + m_firstWeights[id], m_weights.begin() + m_firstWeights[item(id).end]};
}

std::string_view Hierarchy::shortName(ItemId id) const
{
    ItemId scope = item(id).parent;
    while (scope != noItem && item(scope).kind != ItemKind::Scope)
        scope = item(scope).parent;
    return scope <= rootItem ? withoutCallScopes(item(id).name) : item(id).name.substr(item(scope).name.size() + 1);
}

std::string Hierarchy::key(ItemId id) const
{
    const ItemKind kind = item(id).kind;
    return cat(item(id).name, kind == ItemKind::Scope   ? "/"
                              : kind == ItemKind::Stack ? "*"
                                                        : std::string(item(id).nesting, '+'));
}

const GroupSummary& Hierarchy::summaryOf(ItemId id) const
{
    std::unique_lock lock(m_summariesMutex);
    if (const auto known = m_summaries.find(id); known != m_summaries.end())
        return known->second;
    lock.unlock();
    const GroupSummary summary = summariseGroup(*this, id);
    lock.lock();
    return m_summaries.try_emplace(id, summary).first->second;
}

std::vector<Tensor> Hierarchy::resultsOf(ItemId id) const
{
    const Item& group = item(id);
    const auto isLikeGroup = [&](ItemId card) {
        return item(card).role == group.role && item(card).payload == group.payload;
    };
    std::vector<Tensor> read;
    std::vector<Tensor> unread;
    for (ItemId inner = id; inner < group.end; ++inner) {
        const OpId op = item(inner).op;
        if (op == noOp || !isLikeGroup(inner))
            continue;
        if (m_graph.uses(op).empty() && m_graph.portCount(op) > 0)
            unread.push_back({op, 0});
        for (const Use& use : m_graph.uses(op))
            if (const ItemId reader = cardOf(use.op);
                !use.isControl() && !encloses(id, reader) &&
                (reader == noItem || (item(reader).role == group.role && item(reader).payload >= group.payload)))
                read.push_back({op, use.port});
    }
    std::vector<Tensor> results = read.empty() ? std::move(unread) : std::move(read);
    sortDistinct(results);
    std::ranges::stable_sort(results, std::greater(),
                             [this](Tensor tensor) { return item(cardOf(tensor.op)).lastDepth; });
    return results;
}
} // namespace graft
