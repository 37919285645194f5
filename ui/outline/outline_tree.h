#pragma once
#include "ui/document/focus.h"

namespace graft {
/// The outline's rows for one graph of one snapshot: the model's signatures and functions, then the graph's scopes and
/// ops. The scopes hold what they hold on the canvas, so an op that is folded into a card stands under that card's row,
/// and a weight in the branch of its layer.
class OutlineTree {
public:
    enum class Kind : std::uint8_t { Heading, Item, Folded, Signature, End, Function };

    struct Node {
        Kind kind = Kind::Heading;
        int parent = 0;
        int row = 0;
        ItemId item = noItem;
        /// A folded op; or that of a signature's tensor, at the top level.
        OpId op = noOp;
        std::string label = {};
        std::string detail = {};
        std::vector<int> children = {};
    };

    OutlineTree() = default;
    OutlineTree(const Model& model, const std::string& function, bool foldParameters, const Progress& progress);

    /// Node 0 is the invisible root.
    [[nodiscard]] const Node& node(int id) const { return m_nodes[id]; }

    [[nodiscard]] const std::string& function() const { return m_function; }

    [[nodiscard]] std::string label(int id) const;
    /// An op's type, a weight's shape, or a count.
    [[nodiscard]] std::string detail(int id) const;
    /// The op of a row of this graph, or null.
    [[nodiscard]] const Op* opAt(int id) const;
    /// Names the row across edits.
    [[nodiscard]] std::string key(int id) const;
    /// Whether the row is a weight's, an input's or an output's, whose label is not its op's name.
    [[nodiscard]] bool isCaptioned(int id) const;
    [[nodiscard]] Selection selectionOf(int id) const;
    /// The row that is exactly the selection, or 0.
    [[nodiscard]] int nodeOf(const Selection& selection) const;

private:
    int add(int parent, Node node);
    void addItems(ItemId scope);
    void addWeights();
    void addFoldedOps();
    /// The item under whose row a folded weight stands.
    [[nodiscard]] ItemId layerOf(OpId weight) const;
    [[nodiscard]] OpId opOf(int id) const;
    void addSignatures(const Model& model);
    void addFunctions(const Model& model);

    std::string m_function;
    HierarchyPtr m_hierarchy;
    std::vector<Node> m_nodes{1};
    std::vector<int> m_nodeOfItem;
    /// By op id. 0 for an op that is not folded.
    std::vector<int> m_nodeOfFolded;
};
} // namespace graft
