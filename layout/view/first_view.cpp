#include "layout/view/first_view.h"

// A tiny model is shown op by op. Otherwise layers stay closed, and groups are opened from the outside in: one that is
// most of the model by itself, and the others together or not at all, for as long as the rows fit a screen.

namespace graft {
namespace {
class ViewChooser {
public:
    explicit ViewChooser(const Hierarchy& hierarchy) : m_hierarchy(hierarchy), m_root(hierarchy.item(rootItem)) {}

    FirstView choose()
    {
        constexpr int deepestOpening = 16;
        for (int round = 0; round < deepestOpening; ++round) {
            const std::vector<ItemId> next = nextToOpen();
            if (next.empty())
                break;
            m_open.insert(m_open.end(), next.begin(), next.end());
        }
        FirstView view{.longest = longestOf(m_open)};
        view.rowsAround = rowsOf(m_open) - m_hierarchy.item(view.longest).rows;
        for (const ItemId id : m_open) {
            view.expansion.setOpen(m_hierarchy, id, true);
            if (id == view.longest || !m_hierarchy.encloses(view.longest, id))
                continue;
            ItemId child = id;
            while (m_hierarchy.item(child).parent != view.longest)
                child = m_hierarchy.item(child).parent;
            view.rowsInside[child] += rowsAddedBy(id);
            view.rowsAround -= rowsAddedBy(id);
        }
        return view;
    }

private:
    int weightOf(ItemId id) const
    {
        return m_root.layers > 0 ? m_hierarchy.item(id).layers : m_hierarchy.item(id).end - id;
    }

    /// The boxes of the foremost role that show when these are open.
    std::vector<ItemId> shownBy(const std::vector<ItemId>& open) const
    {
        std::vector<ItemId> shown;
        for (const ItemId group : open)
            for (const ItemId child : m_hierarchy.children(group))
                if (m_hierarchy.item(child).role == m_root.role && std::ranges::find(open, child) == open.end())
                    shown.push_back(child);
        return shown;
    }

    ItemId longestOf(const std::vector<ItemId>& open) const
    {
        return std::ranges::max(open, {}, [this](ItemId id) { return m_hierarchy.item(id).rows; });
    }

    static constexpr double rowsOfBorder = 0.3;

    double rowsAddedBy(ItemId id) const { return m_hierarchy.item(id).rows - 1 + rowsOfBorder; }

    /// Whether its layers are in several boxes, or are a repeat. Otherwise it is one layer, however large.
    bool hasStages(ItemId id) const
    {
        int stages = 0;
        for (const ItemId child : m_hierarchy.children(id))
            stages += m_hierarchy.item(child).kind == ItemKind::Repeat ? 2 : weightOf(child) > 0 ? 1 : 0;
        return stages > 1;
    }

    /// As if all the groups lay on one path.
    double rowsOf(const std::vector<ItemId>& open) const
    {
        double rows = 1 - rowsOfBorder;
        for (const ItemId id : open)
            rows += rowsAddedBy(id);
        return rows;
    }

    bool fitsWith(const std::vector<ItemId>& more, std::size_t mostBoxes) const
    {
        constexpr double rowsOnScreen = 8.5;
        if (more.size() > mostBoxes)
            return false;
        std::vector<ItemId> open = m_open;
        open.insert(open.end(), more.begin(), more.end());
        const int longest = m_hierarchy.item(longestOf(open)).rows;
        const int column = std::max((longest + mostColumns - 1) / mostColumns, std::min(longest, mostColumns));
        return longest <= mostRowsInColumns && rowsOf(open) - longest + column <= rowsOnScreen &&
               shownBy(open).size() <= mostBoxes;
    }

    bool isTiny() const
    {
        constexpr int mostCards = 16;
        int cards = 0;
        for (ItemId id = 0; id < m_hierarchy.itemCount() && cards <= mostCards; ++id)
            if (const Item& item = m_hierarchy.item(id); item.op != noOp && item.role == m_root.role)
                cards += m_hierarchy.graph().op(item.op).kind == OpKind::Result ? 0 : 1;
        return cards <= mostCards;
    }

    /// The scopes that hold one known layer and no other. Their cards say more than their ops do.
    std::set<ItemId> scopesOfLayers() const
    {
        constexpr int productsOfAttention = 6;
        std::set<ItemId> scopes;
        for (const Layer& layer : m_hierarchy.captions().layers) {
            ItemId id = m_hierarchy.cardOf(layer.op);
            while (id != noItem && m_hierarchy.item(id).kind != ItemKind::Scope)
                id = m_hierarchy.item(id).parent;
            if (id != noItem &&
                m_hierarchy.item(id).layers <= (layer.kind == LayerKind::Attention ? productsOfAttention : 1))
                scopes.insert(id);
        }
        return scopes;
    }

    std::vector<ItemId> nextToOpen() const
    {
        constexpr std::size_t mostBoxes = 44;
        constexpr std::size_t comfortableBoxes = 18;
        constexpr int fewestStages = 3;
        std::vector<ItemId> closed = shownBy(m_open);
        const auto stages = std::ranges::count_if(closed, [this](ItemId id) { return weightOf(id) > 0; });
        std::erase_if(closed, [this](ItemId id) {
            return m_hierarchy.item(id).kind == ItemKind::Card || m_hierarchy.item(id).kind == ItemKind::Stack ||
                   m_layers.contains(id);
        });
        if (isTiny())
            return closed;
        constexpr int manyLayers = 30;
        // The view must tell more than that there is a model, even if it then does not fit.
        const bool mustOpen = stages < (m_root.layers >= manyLayers ? fewestStages : fewestStages - 1);
        std::erase_if(closed, [&](ItemId id) {
            const bool isWrapper =
                mustOpen && weightOf(id) > 0 && (weightOf(id) > 1 || 2 * m_hierarchy.item(id).dataOps > m_root.dataOps);
            return !isWrapper && !hasStages(id);
        });
        if (closed.empty())
            return {};
        const ItemId largest = std::ranges::max(closed, {}, [this](ItemId id) { return std::pair(weightOf(id), id); });
        const Item& item = m_hierarchy.item(largest);
        const bool repeats = item.kind == ItemKind::Repeat || item.isSeries;
        if (2 * weightOf(largest) > weightOf(rootItem) && !repeats && fitsWith({largest}, mostBoxes))
            return {largest};
        const bool saysTooLittle = stages < fewestStages && weightOf(largest) >= fewestStages;
        if (saysTooLittle &&
            (fitsWith({largest}, mostBoxes) || (mustOpen && std::cmp_less_equal(item.childCount, mostBoxes))))
            return {largest};
        std::erase_if(closed, [this](ItemId id) {
            return m_hierarchy.item(id).kind == ItemKind::Repeat || m_hierarchy.item(id).isSeries;
        });
        return !closed.empty() && fitsWith(closed, comfortableBoxes) ? closed : std::vector<ItemId>();
    }

    const Hierarchy& m_hierarchy;
    const Item& m_root;
    std::vector<ItemId> m_open{rootItem};
    std::set<ItemId> m_layers = scopesOfLayers();
};
} // namespace

FirstView firstViewOf(const Hierarchy& hierarchy)
{
    return ViewChooser(hierarchy).choose();
}
} // namespace graft
