#pragma once
#include "layout/view/item.h"

namespace graft {
/// The children of one group that have the main role, with the edges between them. They are known by their positions in
/// an order in which every edge leads on; where they feed each other in a cycle, an edge is left out.
class Siblings {
public:
    /// Siblings that are to become one.
    struct Group {
        ItemKind kind = ItemKind::Block;
        std::string_view name;
        /// Ascending.
        std::vector<int> members;
    };

    /// `nodes` are in the tree, and `edges` join positions in that list.
    Siblings(DraftTree& tree, std::vector<int> nodes, std::vector<std::pair<int, int>> edges);

    [[nodiscard]] int size() const { return static_cast<int>(m_nodes.size()); }

    [[nodiscard]] const std::vector<int>& nodes() const { return m_nodes; }

    [[nodiscard]] Item& operator[](int position) const { return m_tree->nodes[m_nodes[position]].item; }

    /// Both are ascending and distinct.
    [[nodiscard]] const std::vector<int>& producers(int position) const { return m_producers[position]; }

    [[nodiscard]] const std::vector<int>& consumers(int position) const { return m_consumers[position]; }

    /// The longest path, in siblings.
    [[nodiscard]] int rows() const;

    /// Puts a new node of the tree in the place of each group, but for one of a single sibling or of all. Returns each
    /// new node with its members.
    std::vector<std::pair<int, Siblings>> merge(std::vector<Group> groups);

private:
    DraftTree* m_tree;
    std::vector<int> m_nodes;
    std::vector<std::vector<int>> m_producers;
    std::vector<std::vector<int>> m_consumers;
};
} // namespace graft
