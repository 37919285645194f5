#include "layout/view/blocks.h"

#include "layout/view/groups_by_flow.h"
#include "layout/view/groups_by_name.h"

// Scopes are often missing, or have hundreds of children. The children of each are therefore merged, in rounds, until
// they can be taken in at a glance: first as their names suggest, then as the data flows, and last by cutting what is
// left into spans. Each new group is treated in the same way.

namespace graft {
namespace {
/// More siblings than this are a crowd.
constexpr int fewSiblings = 12;
/// These many still fit a screen in columns.
constexpr int mostRowsInSight = 26;
constexpr int mostSiblingsInSight = 40;

struct Family {
    int parent = rootItem;
    Siblings children;
    /// The length of the path of the scope around them, and of what their names share beyond that.
    std::size_t offset = 0;
};

class BlockBuilder {
public:
    explicit BlockBuilder(DraftTree& tree) : m_tree(tree) {}

    void add(Family family) { m_waiting.push_back(std::move(family)); }

    void build()
    {
        while (!m_waiting.empty()) {
            Family family = std::move(m_waiting.back());
            m_waiting.pop_back();
            const int before = family.children.size();
            if (m_tree.nodes[family.parent].item.kind == ItemKind::Scope || before > fewSiblings)
                thinOut(family);
            m_tree.nodes[family.parent].item.rows = family.children.rows();
            adopt(family, family.children.size() < before);
        }
    }

private:
    void merge(Family& family, std::vector<Siblings::Group> groups, bool sharesPrefix = false)
    {
        if (groups.size() == 1 && groups[0].kind == ItemKind::Repeat &&
            std::ssize(groups[0].members) == family.children.size())
            m_tree.nodes[family.parent].item.isSeries = true;
        for (auto& [node, members] : family.children.merge(std::move(groups))) {
            Item& item = m_tree.nodes[node].item;
            item.rows = members.rows();
            if (item.kind == ItemKind::Span || sharesPrefix)
                add({node, std::move(members), sharesPrefix ? item.name.size() + 1 : family.offset});
        }
    }

    void thinOut(Family& family)
    {
        constexpr int shortestAmongFew = 4;
        constexpr int mostRowsOfLayers = 16;
        const Siblings& children = family.children;
        const bool isCrowded = children.size() > fewSiblings;
        const auto mergeRepeats = [&] {
            merge(family, repeatsAmong(children, family.offset, isCrowded ? 2 : shortestAmongFew));
        };
        if (children.size() > fewSiblings * 2 / 3) {
            merge(family, helpersAmong(children));
            merge(family, blocksByPrefix(children, family.offset), true);
        }
        if (children.size() >= shortestAmongFew)
            mergeRepeats();
        if (!isCrowded || m_tree.nodes[family.parent].item.isSeries)
            return;
        // Merging one stack can give the members of the next the same producers.
        for (int round = 0; round < 2; ++round)
            merge(family, stacksAmong(children, family.offset));
        merge(family, layersAmong(children));
        mergeRepeats();
        merge(family, headsAmong(children, family.offset));
        if (children.rows() > mostRowsOfLayers) {
            merge(family, spansBetweenCuts(children));
            mergeRepeats();
        }
        if (children.rows() > mostRowsInSight || children.size() > mostSiblingsInSight)
            merge(family, evenSpans(children));
    }

    /// Gives the parent its new children, with its side work behind them.
    void adopt(const Family& family, bool wereMerged)
    {
        constexpr std::size_t mostSideBoxes = 2;
        std::vector<int> children = family.children.nodes();
        bool isChanged = wereMerged;
        for (const Role role : {Role::Training, Role::Housekeeping}) {
            std::vector<int> side;
            std::ranges::copy_if(m_tree.nodes[family.parent].children, std::back_inserter(side),
                                 [&](int child) { return m_tree.nodes[child].item.role == role; });
            if (side.size() > mostSideBoxes) {
                side = {m_tree.addGroup(ItemKind::SideWork, m_tree.nodes[side[0]].item.name, side)};
                isChanged = true;
            }
            children.insert(children.end(), side.begin(), side.end());
        }
        if (isChanged)
            m_tree.nodes[family.parent].children = std::move(children);
    }

    DraftTree& m_tree;
    std::vector<Family> m_waiting;
};
} // namespace

void addBlocks(DraftTree& tree, const Graph& graph, std::span<const int> cards)
{
    struct Place {
        int parent = noItem;
        int depth = 0;
        /// Among its parent's children of the main role.
        int position = 0;
    };

    const auto isMain = [&](int node) { return node != noItem && tree.nodes[node].item.role == Role::Main; };
    std::vector<Place> places(tree.nodes.size());
    std::vector<std::vector<int>> members(tree.nodes.size());
    std::vector<int> groups(isMain(rootItem) ? 1 : 0, rootItem);
    for (std::size_t next = 0; next < groups.size(); ++next) {
        const int group = groups[next];
        for (const int child : tree.nodes[group].children) {
            if (!isMain(child))
                continue;
            places[child] = {group, places[group].depth + 1, static_cast<int>(members[group].size())};
            members[group].push_back(child);
            if (!tree.nodes[child].children.empty())
                groups.push_back(child);
        }
    }
    std::vector<std::vector<std::pair<int, int>>> edges(tree.nodes.size());
    for (OpId op = 0; op < std::ssize(cards); ++op) {
        for (const Tensor input : isMain(cards[op]) ? std::span(graph.op(op).inputs) : std::span<const Tensor>()) {
            int from = cards[input.op];
            int to = cards[op];
            if (input.isControl() || !isMain(from) || from == to || isBackEdge(graph, input, op))
                continue;
            while (places[from].parent != places[to].parent) {
                int& deeper = places[from].depth > places[to].depth ? from : to;
                deeper = places[deeper].parent;
            }
            edges[places[to].parent].emplace_back(places[from].position, places[to].position);
        }
    }
    BlockBuilder builder(tree);
    for (const int group : groups) {
        if (const Item& item = tree.nodes[group].item; item.kind == ItemKind::Scope) {
            const std::size_t offset = group == rootItem ? 0 : item.name.size() + 1;
            builder.add({group, Siblings(tree, std::move(members[group]), std::move(edges[group])), offset});
            builder.build();
        }
    }
}
} // namespace graft
