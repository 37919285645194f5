#pragma once
#include "model/graph/data_path.h"
#include "model/graph/roles.h"

namespace graft {
using ItemId = int;
constexpr ItemId noItem = -1;
constexpr ItemId rootItem = 0;

enum class ItemKind : std::uint8_t {
    Scope,
    /// Numbered siblings that do not depend on each other.
    Stack,
    /// Like siblings, each of which feeds the next.
    Repeat,
    /// Siblings whose names start alike, or a layer with what goes with it.
    Block,
    /// Siblings that follow each other, and have no name in common.
    Span,
    /// A scope's many children of one role other than the main one.
    SideWork,
    /// One op, with whatever is folded into it.
    Card,
};

/// Something that can be a box. Items are numbered in preorder, so one's descendants are the ids up to its `end`.
struct Item {
    ItemKind kind = ItemKind::Scope;
    /// The foremost role of its ops.
    Role role = Role::Housekeeping;
    /// The most that its ops of that role carry.
    Payload payload = Payload::Weights;
    /// An input or an output, which no block hides.
    bool isEnd = false;
    /// Its children are one repeat.
    bool isSeries = false;
    /// It differs from most others in its repeat.
    bool isOdd = false;
    /// How many groups other than scopes nest in it, itself included. It tells apart those of one name.
    std::uint8_t nesting = 0;
    ItemId parent = noItem;
    ItemId end = 0;
    /// A card's op.
    OpId op = noOp;
    /// The op's name, the scope's path without a final slash, or the start of the name of a member.
    std::string_view name = {};
    /// The longest paths from any source to its earliest and its latest op.
    int firstDepth = 0;
    int lastDepth = 0;
    int childCount = 0;
    /// The longest path through its children of the main role, in boxes.
    int rows = 1;
    /// Its ops on the data path, and how many of those are convolutions, products or recurrent layers.
    int dataOps = 0;
    int layers = 0;
    /// Equal for items whose data paths have the same ops and sizes.
    std::uint64_t fingerprint = 0;
};

/// A tree of items while it is being shaped. The root comes first.
class DraftTree {
public:
    struct Node {
        Item item;
        std::vector<int> children = {};
    };

    std::vector<Node> nodes = {{}};

    /// A new node that holds these and sums them up. No other node holds it yet.
    int addGroup(ItemKind kind, std::string_view name, std::vector<int> members);
    void summarise(int group);
    /// Sets each item's parent and end.
    [[nodiscard]] std::vector<Item> inPreorder() const;
};

/// The tree of scopes over these cards, in which a scope with one child is dissolved. It points into the ops' names.
[[nodiscard]] DraftTree buildScopeTree(const Graph& graph, std::span<const Item> cards, bool withScopes);

/// `Assign` for `Assign_12`.
[[nodiscard]] std::string_view withoutNumber(std::string_view name);
} // namespace graft
