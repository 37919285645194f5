#pragma once
#include "model/graph/roles.h"

namespace graft {
using ItemId = int;
constexpr ItemId noItem = -1;
constexpr ItemId rootItem = 0;

enum class ItemKind : std::uint8_t {
    Scope,
    /// Numbered siblings that do not depend on each other.
    Stack,
    /// One op, with whatever is folded into it.
    Card,
};

/// Something that can be a box. Items are numbered in preorder, so one's descendants are the ids up to its `end`.
struct Item {
    ItemKind kind = ItemKind::Scope;
    /// The foremost role of its ops.
    Role role = Role::Housekeeping;
    ItemId parent = noItem;
    ItemId end = 0;
    /// A card's op.
    OpId op = noOp;
    /// The op's name, the scope's path without a final slash, or the name of a stack's first member.
    std::string_view name = {};
    /// The longest path from any source to its latest op.
    int lastDepth = 0;
    int childCount = 0;
};

/// The tree of scopes over these cards, in which a scope with one child is dissolved. It points into the ops' names.
/// `depths` and `roles` are indexed by op id.
[[nodiscard]] std::vector<Item> buildItemTree(const Graph& graph, std::span<const OpId> cards, bool withScopes,
                                              std::span<const int> depths, std::span<const Role> roles);

/// `Assign` for `Assign_12`.
[[nodiscard]] std::string_view withoutNumber(std::string_view name);
} // namespace graft
