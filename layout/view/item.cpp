#include "layout/view/item.h"

#include "model/graph/names.h"

#include <QVarLengthArray>

#include <algorithm>
#include <climits>
#include <ranges>
#include <unordered_map>

// The slashes in the cards' names give a tree of scopes. It is then tidied from the leaves up: a scope with one child
// gives way to that child, and ten or more siblings that differ only in their number become a stack. Numbering the
// result in preorder makes every subtree a range of ids.

namespace graft {
namespace {
constexpr int smallestStack = 10;

class TreeBuilder {
public:
    TreeBuilder(const Graph& graph, std::size_t cardCount) : m_graph(graph)
    {
        m_tree.nodes.reserve(2 * cardCount);
        m_scopes.reserve(cardCount / 2);
    }

    void addCard(const Item& card, bool withScopes)
    {
        // The calls that once wrapped the model get no box, just as before they were inlined.
        const std::size_t start = card.role == Role::Main ? card.name.size() - withoutCallScopes(card.name).size() : 0;
        add(card, withScopes && m_graph.op(card.op).kind != OpKind::Result ? scopeAround(card.name, start) : rootItem);
    }

    DraftTree finish()
    {
        // Children come after their parents, so going backwards finishes them first.
        for (int scope = std::ssize(m_tree.nodes) - 1; scope >= 0; --scope) {
            if (m_tree.nodes[scope].children.empty())
                continue;
            for (int& child : m_tree.nodes[scope].children)
                if (m_tree.nodes[child].children.size() == 1)
                    child = m_tree.nodes[child].children[0];
            m_tree.summarise(scope);
            stackSeries(scope);
        }
        return std::move(m_tree);
    }

private:
    int add(const Item& item, int parent)
    {
        m_tree.nodes.push_back({item});
        return m_tree.nodes[parent].children.emplace_back(m_tree.nodes.size() - 1);
    }

    /// Scopes that end before `start` are passed over.
    int scopeAround(std::string_view name, std::size_t start)
    {
        QVarLengthArray<std::string_view, 8> missing;
        int scope = rootItem;
        for (std::size_t slash = name.rfind('/'); slash != std::string_view::npos && slash > start;
             slash = name.rfind('/', slash - 1)) {
            if (const auto found = m_scopes.find(name.substr(0, slash)); found != m_scopes.end()) {
                scope = found->second;
                break;
            }
            missing.push_back(name.substr(0, slash));
        }
        for (const std::string_view path : std::views::reverse(missing)) {
            scope = add({.name = path}, scope);
            m_scopes[path] = scope;
        }
        return scope;
    }

    /// Ops at one depth cannot depend on each other, so stacking them makes no cycle.
    void stackSeries(int scope)
    {
        if (m_tree.nodes[scope].children.size() < smallestStack)
            return;
        std::map<std::tuple<int, int, Role, Payload, std::string_view, std::string_view>, std::vector<int>> series;
        for (const int child : m_tree.nodes[scope].children) {
            const Item& item = m_tree.nodes[child].item;
            const std::string_view type = item.op == noOp ? std::string_view() : m_graph.op(item.op).type;
            series[{item.firstDepth, item.lastDepth, item.role, item.payload, withoutNumber(item.name), type}]
                .push_back(child);
        }
        std::unordered_map<int, int> replacements;
        for (const auto& [key, members] : series) {
            if (members.size() < smallestStack)
                continue;
            const int stack = m_tree.addGroup(ItemKind::Stack, m_tree.nodes[members[0]].item.name, members);
            for (const int member : members)
                replacements[member] = member == members[0] ? stack : noItem;
        }
        for (int& child : m_tree.nodes[scope].children)
            if (const auto found = replacements.find(child); found != replacements.end())
                child = found->second;
        std::erase(m_tree.nodes[scope].children, noItem);
    }

    const Graph& m_graph;
    DraftTree m_tree;
    std::unordered_map<std::string_view, int> m_scopes;
};
} // namespace

int DraftTree::addGroup(ItemKind kind, std::string_view name, std::vector<int> members)
{
    Item group{.kind = kind, .name = name, .rows = static_cast<int>(members.size())};
    for (const int member : members) {
        group.nesting = std::max<std::uint8_t>(group.nesting, nodes[member].item.nesting + 1);
        group.isEnd = group.isEnd || (kind == ItemKind::Stack && nodes[member].item.isEnd);
    }
    nodes.push_back({group, std::move(members)});
    summarise(std::ssize(nodes) - 1);
    return std::ssize(nodes) - 1;
}

void DraftTree::summarise(int group)
{
    Item& whole = nodes[group].item;
    whole.firstDepth = INT_MAX;
    for (const int child : nodes[group].children) {
        const Item& part = nodes[child].item;
        if (part.role <= whole.role)
            whole.payload = part.role < whole.role ? part.payload : std::max(whole.payload, part.payload);
        whole.role = std::min(whole.role, part.role);
        whole.firstDepth = std::min(whole.firstDepth, part.firstDepth);
        whole.lastDepth = std::max(whole.lastDepth, part.lastDepth);
        whole.dataOps += part.dataOps;
        whole.layers += part.layers;
        whole.fingerprint += part.fingerprint;
    }
}

std::vector<Item> DraftTree::inPreorder() const
{
    std::vector<Item> items;
    items.reserve(nodes.size());
    std::vector<std::pair<int, ItemId>> waiting{{rootItem, noItem}};
    while (!waiting.empty()) {
        const auto [draft, parent] = waiting.back();
        waiting.pop_back();
        items.push_back(nodes[draft].item);
        items.back().parent = parent;
        items.back().childCount = std::ssize(nodes[draft].children);
        items.back().end = std::ssize(items);
        for (const int child : std::views::reverse(nodes[draft].children))
            waiting.emplace_back(child, items.size() - 1);
    }
    for (ItemId id = std::ssize(items) - 1; id > rootItem; --id)
        items[items[id].parent].end = std::max(items[items[id].parent].end, items[id].end);
    return items;
}

DraftTree buildScopeTree(const Graph& graph, std::span<const Item> cards, bool withScopes)
{
    TreeBuilder builder(graph, cards.size());
    for (const Item& card : cards)
        builder.addCard(card, withScopes);
    return builder.finish();
}

std::string_view withoutNumber(std::string_view name)
{
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos || last + 1 == name.size())
        return name;
    return name.substr(0, name[last] == '_' ? last : last + 1);
}
} // namespace graft
