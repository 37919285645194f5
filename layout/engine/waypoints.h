#pragma once
#include <QPointF>

#include <span>
#include <vector>

namespace graft {
/// By leg: the points that it passes, heading along the flow or against it at each. All lie in one array.
class Waypoints {
public:
    Waypoints() = default;

    explicit Waypoints(std::size_t legCount) : m_places(legCount) {}

    /// These are good until the next call of set().
    [[nodiscard]] std::span<QPointF> operator[](std::size_t leg)
    {
        return std::span(m_points).subspan(m_places[leg].first, m_places[leg].count);
    }

    [[nodiscard]] std::span<const QPointF> operator[](std::size_t leg) const
    {
        return std::span(m_points).subspan(m_places[leg].first, m_places[leg].count);
    }

    [[nodiscard]] std::size_t pointCount() const { return m_points.size(); }

    void reserve(std::size_t pointCount) { m_points.reserve(pointCount); }

    /// The points must not be this object's own.
    void set(std::size_t leg, std::span<const QPointF> points)
    {
        m_places[leg] = {static_cast<int>(m_points.size()), static_cast<int>(points.size())};
        m_points.insert(m_points.end(), points.begin(), points.end());
    }

private:
    struct Place {
        int first = 0;
        int count = 0;
    };

    std::vector<Place> m_places;
    std::vector<QPointF> m_points;
};
} // namespace graft
