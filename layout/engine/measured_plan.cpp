#include "layout/engine/measured_plan.h"

#include "model/platform/two_cores.h"

#include <ranges>

namespace graft {
namespace {
/// The items whose boxes show a face.
std::vector<ItemId> closedItems(const Hierarchy& hierarchy, const Expansion& expansion)
{
    std::vector<ItemId> closed;
    for (ItemId id = rootItem; id < hierarchy.itemCount();) {
        const bool isOpen = expansion.isOpen(hierarchy, id);
        if (!isOpen)
            closed.push_back(id);
        id = isOpen ? id + 1 : hierarchy.item(id).end;
    }
    return closed;
}
} // namespace

MeasuredPlan planAndMeasure(const Hierarchy& hierarchy, const Expansion& expansion, const TextMetrics& metrics,
                            const Progress& progress)
{
    constexpr std::size_t batch = 64;
    MeasuredPlan measured{{}, firstViewOf(hierarchy), std::vector<FaceExtent>(hierarchy.itemCount())};
    std::vector<ItemId> closed = closedItems(hierarchy, expansion);
    if (const ItemId longest = measured.firstView.longest; hierarchy.item(longest).childCount <= mostBoxesInColumns) {
        std::vector<ItemId> chain = hierarchy.children(longest);
        std::erase_if(chain, [&](ItemId id) { return std::ranges::binary_search(closed, id); });
        // First, because a large group takes the longest.
        closed.insert(closed.begin(), chain.begin(), chain.end());
    }
    const std::size_t batches = (closed.size() + batch - 1) / batch;
    shareOut(1 + batches, hierarchy.graph().idLimit() >= manyOps, [&](std::size_t task) {
        progress.throwIfCancelled();
        if (task == 0) {
            measured.plan = planPicture(hierarchy, expansion, progress);
            return;
        }
        for (const ItemId id : closed | std::views::drop((task - 1) * batch) | std::views::take(batch))
            measured.extents[id] = {faceOf(hierarchy, id, {}), hierarchy.item(id).kind != ItemKind::Card, metrics};
    });
    return measured;
}
} // namespace graft
