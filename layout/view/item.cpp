#include "layout/view/item.h"

#include <algorithm>
#include <climits>
#include <ranges>
#include <unordered_map>

namespace graft {
namespace {
constexpr int smallestStack = 10;

/// An item while the tree is still being shaped.
struct Sprout {
    Item item;
    int firstDepth = INT_MAX;
    std::vector<int> children = {};
};

class TreeBuilder {
public:
    TreeBuilder(const Graph& graph, std::size_t cardCount) : m_graph(graph), m_sprouts(1)
    {
        m_sprouts.reserve(2 * cardCount);
        m_scopes.reserve(cardCount / 2);
    }

    void addCard(OpId id, bool withScopes, int depth, Role role)
    {
        const Op& op = m_graph.op(id);
        const int parent = withScopes && op.kind != OpKind::Result ? scopeAround(op.name) : rootItem;
        add({{.kind = ItemKind::Card, .role = role, .op = id, .name = op.name, .lastDepth = depth}, depth}, parent);
    }

    std::vector<Item> finish()
    {
        // Children come after their parents, so going backwards finishes them first.
        for (int scope = std::ssize(m_sprouts) - 1; scope >= 0; --scope) {
            for (int& child : m_sprouts[scope].children)
                if (m_sprouts[child].children.size() == 1)
                    child = m_sprouts[child].children[0];
            summarise(scope);
            stackSeries(scope);
        }
        return inPreorder();
    }

private:
    int add(Sprout sprout, int parent)
    {
        m_sprouts.push_back(std::move(sprout));
        return m_sprouts[parent].children.emplace_back(m_sprouts.size() - 1);
    }

    int scopeAround(std::string_view name)
    {
        std::vector<std::string_view> missing;
        int scope = rootItem;
        for (std::size_t slash = name.rfind('/'); slash != std::string_view::npos && slash > 0;
             slash = name.rfind('/', slash - 1)) {
            if (const auto found = m_scopes.find(name.substr(0, slash)); found != m_scopes.end()) {
                scope = found->second;
                break;
            }
            missing.push_back(name.substr(0, slash));
        }
        for (const std::string_view path : std::views::reverse(missing))
            m_scopes[path] = scope = add({{.name = path}}, scope);
        return scope;
    }

    void summarise(int group)
    {
        Sprout& sprout = m_sprouts[group];
        for (const int child : sprout.children) {
            sprout.item.role = std::min(sprout.item.role, m_sprouts[child].item.role);
            sprout.item.lastDepth = std::max(sprout.item.lastDepth, m_sprouts[child].item.lastDepth);
            sprout.firstDepth = std::min(sprout.firstDepth, m_sprouts[child].firstDepth);
        }
    }

    /// Ops at one depth cannot depend on each other, so stacking them makes no cycle.
    void stackSeries(int scope)
    {
        if (m_sprouts[scope].children.size() < smallestStack)
            return;
        std::map<std::tuple<int, int, Role, std::string_view, std::string_view>, std::vector<int>> series;
        for (const int child : m_sprouts[scope].children) {
            const Item& item = m_sprouts[child].item;
            const std::string_view type = item.op == noOp ? std::string_view() : m_graph.op(item.op).type;
            series[{m_sprouts[child].firstDepth, item.lastDepth, item.role, withoutNumber(item.name), type}].push_back(
                child);
        }
        std::unordered_map<int, int> replacements;
        for (const auto& [key, members] : series) {
            if (members.size() < smallestStack)
                continue;
            m_sprouts.push_back({{.kind = ItemKind::Stack, .name = m_sprouts[members[0]].item.name}, INT_MAX, members});
            summarise(std::ssize(m_sprouts) - 1);
            for (const int member : members)
                replacements[member] = member == members[0] ? std::ssize(m_sprouts) - 1 : noItem;
        }
        for (int& child : m_sprouts[scope].children)
            if (const auto found = replacements.find(child); found != replacements.end())
                child = found->second;
        std::erase(m_sprouts[scope].children, noItem);
    }

    std::vector<Item> inPreorder() const
    {
        std::vector<Item> items;
        items.reserve(m_sprouts.size());
        std::vector<std::pair<int, ItemId>> waiting{{rootItem, noItem}};
        while (!waiting.empty()) {
            const auto [sprout, parent] = waiting.back();
            waiting.pop_back();
            items.push_back(m_sprouts[sprout].item);
            items.back().parent = parent;
            items.back().childCount = std::ssize(m_sprouts[sprout].children);
            items.back().end = std::ssize(items);
            for (const int child : std::views::reverse(m_sprouts[sprout].children))
                waiting.emplace_back(child, items.size() - 1);
        }
        for (ItemId id = std::ssize(items) - 1; id > rootItem; --id)
            items[items[id].parent].end = std::max(items[items[id].parent].end, items[id].end);
        return items;
    }

    const Graph& m_graph;
    std::vector<Sprout> m_sprouts;
    std::unordered_map<std::string_view, int> m_scopes;
};
} // namespace

std::vector<Item> buildItemTree(const Graph& graph, std::span<const OpId> cards, bool withScopes,
                                std::span<const int> depths, std::span<const Role> roles)
{
    TreeBuilder builder(graph, cards.size());
    for (const OpId id : cards)
        builder.addCard(id, withScopes, depths[id], roles[id]);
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
