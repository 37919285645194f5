#include "layout/view/expansion.h"

#include "model/base/text.h"

#include <algorithm>

namespace graft {
bool Expansion::isOpen(const Hierarchy& hierarchy, ItemId id) const
{
    if (id == rootItem || hierarchy.item(id).kind == ItemKind::Card)
        return id == rootItem;
    return openByDefault != (!exceptions.empty() && exceptions.contains(hierarchy.key(id)));
}

void Expansion::setOpen(const Hierarchy& hierarchy, ItemId id, bool open)
{
    if (id == rootItem || hierarchy.item(id).kind == ItemKind::Card)
        return;
    if (open == openByDefault)
        exceptions.erase(hierarchy.key(id));
    else
        exceptions.insert(hierarchy.key(id));
}

void Expansion::setSubtreeOpen(const Hierarchy& hierarchy, ItemId id, bool open)
{
    for (ItemId inner = id; inner < hierarchy.item(id).end; ++inner)
        setOpen(hierarchy, inner, open);
}

void Expansion::reveal(const Hierarchy& hierarchy, ItemId id)
{
    for (ItemId outer = hierarchy.item(id).parent; outer > rootItem; outer = hierarchy.item(outer).parent)
        setOpen(hierarchy, outer, true);
}

bool Expansion::openPath(const Hierarchy& hierarchy, std::string_view path)
{
    const std::string prefix = cat(path, path.ends_with('/') ? "" : "/");
    // The scope itself may be dissolved. The first item inside it then stands in its place.
    for (ItemId id = 1; id < hierarchy.itemCount(); ++id) {
        if ((hierarchy.item(id).kind == ItemKind::Scope || hierarchy.item(id).kind == ItemKind::Card) &&
            hierarchy.key(id).starts_with(prefix)) {
            reveal(hierarchy, id);
            setOpen(hierarchy, id, true);
            return true;
        }
    }
    const Graph& graph = hierarchy.graph();
    return std::ranges::any_of(graph.ops(), [&](OpId id) { return graph.op(id).name.starts_with(prefix); });
}

void Expansion::keepInSight(const Hierarchy& before, const Hierarchy& after)
{
    // A new group is then open already.
    if (openByDefault)
        return;
    std::set<std::string> known;
    std::vector<ItemId> shownAs(before.itemCount());
    for (ItemId id = 1; id < before.itemCount();) {
        const bool wasOpen = isOpen(before, id);
        if (before.item(id).kind != ItemKind::Card)
            known.insert(before.key(id));
        const ItemId next = wasOpen ? id + 1 : before.item(id).end;
        std::fill(shownAs.begin() + id, shownAs.begin() + next, id);
        id = next;
    }
    const auto hidesBoxes = [&](ItemId group) {
        ItemId seen = noItem;
        for (ItemId id = group; id < after.item(group).end; ++id) {
            const ItemId card = before.cardOf(after.item(id).op);
            if (card == noItem)
                continue;
            if (before.item(shownAs[card]).kind == ItemKind::Card || (seen != noItem && seen != shownAs[card]))
                return true;
            seen = shownAs[card];
        }
        return false;
    };
    for (ItemId id = 1; id < after.itemCount(); id = isOpen(after, id) ? id + 1 : after.item(id).end)
        if (after.item(id).kind != ItemKind::Card && after.item(id).role == after.item(rootItem).role &&
            !isOpen(after, id) && !known.contains(after.key(id)) && hidesBoxes(id))
            setOpen(after, id, true);
}
} // namespace graft
