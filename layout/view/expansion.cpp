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
        if (hierarchy.item(id).kind != ItemKind::Stack && hierarchy.key(id).starts_with(prefix)) {
            reveal(hierarchy, id);
            setOpen(hierarchy, id, true);
            return true;
        }
    }
    const Graph& graph = hierarchy.graph();
    return std::ranges::any_of(graph.ops(), [&](OpId id) { return graph.op(id).name.starts_with(prefix); });
}

Expansion firstExpansion(const Hierarchy& hierarchy)
{
    constexpr int boxBudget = 36;
    // A Keras model is one scope of layers, which are what its reader came to see.
    const std::size_t dominantBudget = hierarchy.captions().weights.empty() ? 160 : 400;
    constexpr int tooFewBoxes = 5;
    constexpr int enoughBoxes = 13;
    constexpr int deepestOpening = 12;
    const Role role = hierarchy.item(rootItem).role;
    const auto mainChildren = [&](ItemId id) {
        std::vector<ItemId> children = hierarchy.children(id);
        std::erase_if(children, [&](ItemId child) { return hierarchy.item(child).role != role; });
        return children;
    };
    const auto weight = [&](ItemId id) { return hierarchy.item(id).end - id; };

    Expansion expansion;
    std::vector<ItemId> shown = mainChildren(rootItem);
    for (int round = 0; round < deepestOpening; ++round) {
        std::vector<ItemId> closed = shown;
        std::erase_if(closed, [&](ItemId id) { return hierarchy.item(id).kind != ItemKind::Scope; });
        if (closed.empty())
            break;
        std::size_t boxes = shown.size();
        for (const ItemId id : closed)
            boxes += mainChildren(id).size() - 1;
        if (boxes > (shown.size() < enoughBoxes ? boxBudget * 3 / 2 : boxBudget)) {
            // Siblings open together or not at all, unless one of a few is most of the model.
            const ItemId largest = std::ranges::max(closed, {}, weight);
            int total = 0;
            for (const ItemId id : shown)
                total += weight(id);
            const bool fits = shown.size() + mainChildren(largest).size() <= dominantBudget;
            if (2 * weight(largest) <= total || shown.size() >= enoughBoxes || (!fits && shown.size() >= tooFewBoxes))
                break;
            closed = {largest};
        }
        for (const ItemId id : closed) {
            expansion.setOpen(hierarchy, id, true);
            std::erase(shown, id);
            std::ranges::copy(mainChildren(id), std::back_inserter(shown));
        }
    }
    return expansion;
}
} // namespace graft
