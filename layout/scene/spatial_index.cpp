#include "layout/scene/spatial_index.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace graft {
namespace {
struct Branch {
    int node = 1;
    int first = 0;
    int count = 0;

    [[nodiscard]] Branch lower() const { return {2 * node, first, count / 2}; }

    [[nodiscard]] Branch upper() const { return {2 * node + 1, first + count / 2, count - count / 2}; }
};

/// Unlike QRectF::intersects, this also holds for a rectangle without width, such as a straight curve's.
bool touches(const QRectF& a, const QRectF& b)
{
    return a.left() <= b.right() && b.left() <= a.right() && a.top() <= b.bottom() && b.top() <= a.bottom();
}
} // namespace

SpatialIndex::SpatialIndex(std::vector<Entry> entries)
    : m_entries(std::move(entries))
    , m_bounds(std::bit_ceil(m_entries.size()))
{
    std::vector<Branch> waiting{{1, 0, static_cast<int>(m_entries.size())}};
    while (!waiting.empty()) {
        const Branch branch = waiting.back();
        waiting.pop_back();
        if (branch.count <= 1)
            continue;
        const std::span<Entry> members = std::span(m_entries).subspan(branch.first, branch.count);
        QPointF least = members[0].rect.topLeft();
        QPointF most = least;
        for (const Entry& entry : members) {
            least = {std::min(least.x(), entry.rect.left()), std::min(least.y(), entry.rect.top())};
            most = {std::max(most.x(), entry.rect.right()), std::max(most.y(), entry.rect.bottom())};
        }
        m_bounds[branch.node] = {least, most};
        const bool isWide = most.x() - least.x() > most.y() - least.y();
        std::ranges::nth_element(members, members.begin() + branch.count / 2, {}, [isWide](const Entry& entry) {
            return isWide ? entry.rect.center().x() : entry.rect.center().y();
        });
        waiting.insert(waiting.end(), {branch.lower(), branch.upper()});
    }
}

std::vector<SpatialIndex::Cluster> SpatialIndex::survey(const QRectF& area, std::size_t most, double smallest) const
{
    std::vector<Cluster> clusters;
    std::vector<Branch> level;
    const auto admit = [&](const Branch& branch, std::vector<Branch>& next) {
        const QRectF& rect = branch.count == 1 ? m_entries[branch.first].rect : m_bounds[branch.node];
        if (!touches(rect, area))
            return;
        if (branch.count == 1 || std::max(rect.width(), rect.height()) < smallest)
            clusters.push_back({rect, branch.first, branch.count});
        else
            next.push_back(branch);
    };
    if (!m_entries.empty())
        admit({1, 0, static_cast<int>(m_entries.size())}, level);
    while (!level.empty() && clusters.size() + 2 * level.size() <= most) {
        std::vector<Branch> next;
        for (const Branch& branch : level) {
            admit(branch.lower(), next);
            admit(branch.upper(), next);
        }
        level = std::move(next);
    }
    for (const Branch& branch : level)
        clusters.push_back({m_bounds[branch.node], branch.first, branch.count});
    return clusters;
}

std::vector<int> SpatialIndex::find(const QRectF& area) const
{
    std::vector<int> ids;
    for (const Cluster& cluster : survey(area, SIZE_MAX))
        ids.push_back(m_entries[cluster.first].id);
    std::ranges::sort(ids);
    return ids;
}
} // namespace graft
