#pragma once
#include <QRectF>

#include <span>
#include <vector>

namespace graft {
/// Numbered rectangles in a balanced tree, halved by place at each level.
class SpatialIndex {
public:
    struct Entry {
        QRectF rect;
        int id = 0;
    };

    /// Entries that lie together: a range of `entries()`.
    struct Cluster {
        QRectF rect;
        int first = 0;
        int count = 0;
    };

    SpatialIndex() = default;
    explicit SpatialIndex(std::vector<Entry> entries);

    [[nodiscard]] std::span<const Entry> entries() const { return m_entries; }

    /// The ids of the entries that touch the area, in ascending order.
    [[nodiscard]] std::vector<int> find(const QRectF& area) const;
    /// What touches the area, as finely as `most` clusters can tell it, and in time proportional to that.
    /// A cluster whose sides are both under `smallest` is not divided.
    [[nodiscard]] std::vector<Cluster> survey(const QRectF& area, std::size_t most, double smallest = 0) const;

private:
    std::vector<Entry> m_entries;
    /// The bounds of each node; node i has the children 2i and 2i + 1.
    std::vector<QRectF> m_bounds;
};
} // namespace graft
