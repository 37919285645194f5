#include "layout/view/siblings.h"

#include "model/base/sort_distinct.h"

#include <queue>

namespace graft {
namespace {
/// Each node's place in a topological order that keeps to the given one where it can. `edges` are sorted.
std::vector<int> placesInOrder(int count, const std::vector<std::pair<int, int>>& edges)
{
    std::vector<int> waiting(count);
    for (const auto& [from, to] : edges)
        ++waiting[to];
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int node = 0; node < count; ++node)
        if (waiting[node] == 0)
            ready.push(node);
    std::vector<int> places(count, -1);
    for (int place = 0, firstLeft = 0; place < count; ++place) {
        while (places[firstLeft] >= 0)
            ++firstLeft;
        // Only a cycle leaves nothing ready.
        if (ready.empty())
            ready.push(firstLeft);
        const int node = ready.top();
        ready.pop();
        places[node] = place;
        for (auto edge = std::ranges::lower_bound(edges, std::pair(node, 0));
             edge != edges.end() && edge->first == node; ++edge) {
            --waiting[edge->second];
            if (waiting[edge->second] == 0 && places[edge->second] < 0)
                ready.push(edge->second);
        }
    }
    return places;
}
} // namespace

Siblings::Siblings(DraftTree& tree, std::vector<int> nodes, std::vector<std::pair<int, int>> edges)
    : m_tree(&tree)
    , m_nodes(nodes.size())
    , m_producers(nodes.size())
    , m_consumers(nodes.size())
{
    sortDistinct(edges);
    const std::vector<int> places = placesInOrder(size(), edges);
    for (int node = 0; node < size(); ++node)
        m_nodes[places[node]] = nodes[node];
    for (auto& [from, to] : edges)
        std::tie(from, to) = std::pair(places[from], places[to]);
    std::ranges::sort(edges);
    for (const auto& [from, to] : edges) {
        if (from < to) {
            m_consumers[from].push_back(to);
            m_producers[to].push_back(from);
        }
    }
}

int Siblings::rows() const
{
    std::vector<int> rows(size() + 1, 1);
    for (int position = 0; position < size(); ++position)
        for (const int producer : producers(position))
            rows[position] = std::max(rows[position], rows[producer] + 1);
    return std::ranges::max(rows);
}

std::vector<std::pair<int, Siblings>> Siblings::merge(std::vector<Group> groups)
{
    std::erase_if(
        groups, [this](const Group& group) { return group.members.size() < 2 || std::ssize(group.members) == size(); });
    std::vector<std::pair<int, Siblings>> made;
    if (groups.empty())
        return made;
    std::vector<int> groupOf(size(), -1);
    std::vector<int> placeInGroup(size());
    for (int group = 0; group < std::ssize(groups); ++group) {
        std::vector<int> members;
        std::vector<std::pair<int, int>> inner;
        for (const int member : groups[group].members) {
            groupOf[member] = group;
            placeInGroup[member] = std::ssize(members);
            members.push_back(m_nodes[member]);
            for (const int producer : producers(member))
                if (groupOf[producer] == group)
                    inner.emplace_back(placeInGroup[producer], placeInGroup[member]);
        }
        const int node = m_tree->addGroup(groups[group].kind, groups[group].name, members);
        made.emplace_back(node, Siblings(*m_tree, std::move(members), std::move(inner)));
    }
    std::vector<int> nodes;
    std::vector<int> merged(size());
    std::vector<std::pair<int, int>> edges;
    for (int position = 0; position < size(); ++position) {
        const int group = groupOf[position];
        const bool leads = group < 0 || placeInGroup[position] == 0;
        merged[position] = leads ? std::ssize(nodes) : merged[groups[group].members[0]];
        if (leads)
            nodes.push_back(group < 0 ? m_nodes[position] : made[group].first);
        for (const int producer : producers(position))
            if (merged[producer] != merged[position])
                edges.emplace_back(merged[producer], merged[position]);
    }
    *this = Siblings(*m_tree, std::move(nodes), std::move(edges));
    return made;
}
} // namespace graft
