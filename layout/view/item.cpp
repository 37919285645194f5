#include "layout/view/item.h"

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

/// An item while the tree is still being shaped.
struct DraftItem {
    Item item;
    int firstDepth = INT_MAX;
    std::vector<int> children = {};
};

class TreeBuilder {
public:
    TreeBuilder(const Graph& graph, std::size_t cardCount) : m_graph(graph), m_drafts(1)
    {
        m_drafts.reserve(2 * cardCount);
        m_scopes.reserve(cardCount / 2);
    }

    void addCard(OpId id, bool withScopes, int depth, Role role)
    {
        const Op& op = m_graph.op(id);
        const int parent = withScopes && op.kind != OpKind::Result ? scopeAround(op.name) : rootItem;
        const Item card{.kind = ItemKind::Card, .role = role, .op = id, .name = op.name, .lastDepth = depth};
        add({.item = card, .firstDepth = depth}, parent);
    }

    std::vector<Item> finish()
    {
        // Children come after their parents, so going backwards finishes them first.
        for (int scope = std::ssize(m_drafts) - 1; scope >= 0; --scope) {
            for (int& child : m_drafts[scope].children)
                if (m_drafts[child].children.size() == 1)
                    child = m_drafts[child].children[0];
            summarise(scope);
            stackSeries(scope);
        }
        return inPreorder();
    }

private:
    int add(DraftItem draft, int parent)
    {
        m_drafts.push_back(std::move(draft));
        return m_drafts[parent].children.emplace_back(m_drafts.size() - 1);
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
        for (const std::string_view path : std::views::reverse(missing)) {
            scope = add({.item = {.name = path}}, scope);
            m_scopes[path] = scope;
        }
        return scope;
    }

    void summarise(int group)
    {
        DraftItem& draft = m_drafts[group];
        for (const int child : draft.children) {
            draft.item.role = std::min(draft.item.role, m_drafts[child].item.role);
            draft.item.lastDepth = std::max(draft.item.lastDepth, m_drafts[child].item.lastDepth);
            draft.firstDepth = std::min(draft.firstDepth, m_drafts[child].firstDepth);
        }
    }

    /// Ops at one depth cannot depend on each other, so stacking them makes no cycle.
    void stackSeries(int scope)
    {
        if (m_drafts[scope].children.size() < smallestStack)
            return;
        std::map<std::tuple<int, int, Role, std::string_view, std::string_view>, std::vector<int>> series;
        for (const int child : m_drafts[scope].children) {
            const Item& item = m_drafts[child].item;
            const std::string_view type = item.op == noOp ? std::string_view() : m_graph.op(item.op).type;
            series[{m_drafts[child].firstDepth, item.lastDepth, item.role, withoutNumber(item.name), type}].push_back(
                child);
        }
        std::unordered_map<int, int> replacements;
        for (const auto& [key, members] : series) {
            if (members.size() < smallestStack)
                continue;
            const Item stack{.kind = ItemKind::Stack, .name = m_drafts[members[0]].item.name};
            m_drafts.push_back({.item = stack, .children = members});
            summarise(std::ssize(m_drafts) - 1);
            for (const int member : members)
                replacements[member] = member == members[0] ? std::ssize(m_drafts) - 1 : noItem;
        }
        for (int& child : m_drafts[scope].children)
            if (const auto found = replacements.find(child); found != replacements.end())
                child = found->second;
        std::erase(m_drafts[scope].children, noItem);
    }

    std::vector<Item> inPreorder() const
    {
        std::vector<Item> items;
        items.reserve(m_drafts.size());
        std::vector<std::pair<int, ItemId>> waiting{{rootItem, noItem}};
        while (!waiting.empty()) {
            const auto [draft, parent] = waiting.back();
            waiting.pop_back();
            items.push_back(m_drafts[draft].item);
            items.back().parent = parent;
            items.back().childCount = std::ssize(m_drafts[draft].children);
            items.back().end = std::ssize(items);
            for (const int child : std::views::reverse(m_drafts[draft].children))
                waiting.emplace_back(child, items.size() - 1);
        }
        for (ItemId id = std::ssize(items) - 1; id > rootItem; --id)
            items[items[id].parent].end = std::max(items[items[id].parent].end, items[id].end);
        return items;
    }

    const Graph& m_graph;
    std::vector<DraftItem> m_drafts;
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
