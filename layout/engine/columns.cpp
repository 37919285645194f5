#include "layout/engine/columns.h"

#include "layout/view/first_view.h"
#include "model/base/sort_distinct.h"

#include <cmath>
#include <map>
#include <ranges>

// A long chain is cut between rows, where few legs pass, and the parts stand side by side like the columns of a page.
// A leg that was cut leaves its column through the gap below its source, runs along a lane between the columns, and
// enters through the gap above its target. So a skip connection goes straight across, and only the chain itself turns
// at the foot and the head.

namespace graft {
namespace {
constexpr int mostLanes = 5;
constexpr double laneStep = 6;
/// For a U-turn, beyond the points between which it is made.
constexpr double turnHeight = 22;

struct RowSize {
    double height = 0;
    double width = 0;
    /// The nets that pass the gap above it.
    int lanes = 0;
};

std::vector<RowSize> rowSizes(const LevelGraph& graph, const Piece& piece, std::span<const QSizeF> sizes, double gap)
{
    constexpr double boxGap = 24;
    std::vector<RowSize> rows;
    for (const int node : piece.nodes) {
        rows.resize(std::max<std::size_t>(rows.size(), graph.ranks[node] + 1));
        if (node < graph.boxCount) {
            rows[graph.ranks[node]].height = std::max(rows[graph.ranks[node]].height, sizes[node].height() + gap);
            rows[graph.ranks[node]].width += sizes[node].width() + boxGap;
        }
    }
    std::map<int, int> reachOfNet;
    for (const int index : piece.legs) {
        const Leg& leg = graph.legs[index];
        const auto [upper, lower] = std::minmax({graph.ranks[leg.from], graph.ranks[leg.to]});
        int& reach = reachOfNet.try_emplace(leg.back ? -1 - index : leg.net, upper).first->second;
        for (; reach < lower; ++reach)
            rows[reach + 1].lanes += leg.back ? mostLanes + 1 : 1;
    }
    return rows;
}

/// A way to cut the rows up to some row.
struct Cutting {
    std::vector<int> starts;
    QSizeF size{0, 0};
    int lanes = 0;
    double shortest = INFINITY;
};

/// The zoom at which it fits, less the cost of following its turns.
double meritOf(const Cutting& cutting, QSizeF room, double around)
{
    constexpr double largeEnough = 0.88;
    constexpr double lossPerTurn = 0.03;
    constexpr double lossPerMoreLanes = 0.045;
    const double zoom =
        std::min({room.width() / cutting.size.width(), room.height() / (cutting.size.height() + around), largeEnough});
    // A stump of a column is not worth its turn.
    constexpr double lossForStump = 0.2;
    const bool hasStump = 2.5 * cutting.shortest < cutting.size.height();
    return zoom * (1 - (hasStump ? lossForStump : 0) - lossPerTurn * cutting.starts.size() -
                   lossPerMoreLanes * (cutting.lanes - std::ssize(cutting.starts)));
}
} // namespace

std::vector<int> columnStarts(const LevelGraph& graph, const Piece& piece, std::span<const QSizeF> sizes, QSizeF room,
                              double around, double rowGap, const std::optional<std::vector<int>>& former)
{
    constexpr int shortestColumn = 3;
    constexpr double gutter = 30;
    const std::vector<RowSize> rows = rowSizes(graph, piece, sizes, rowGap);
    const int end = std::ssize(rows) - (rows.back().height == 0 ? 1 : 0);
    const int begin = rows.front().height == 0 ? 1 : 0;
    constexpr int fewestRows = 7;
    if (end - begin < fewestRows || end - begin > mostRowsInColumns)
        return {};
    const auto rankOf = [&](const Cutting& cutting) {
        // Columns that stay where they were are worth a somewhat smaller picture.
        constexpr double gainForStaying = 1.25;
        return std::pair(meritOf(cutting, room, around) * (cutting.starts == former ? gainForStaying : 1),
                         -cutting.size.height());
    };
    // With so few rows, every way can be tried.
    std::optional<Cutting> best;
    for (std::vector<Cutting> waiting(1); !waiting.empty();) {
        const Cutting before = std::move(waiting.back());
        waiting.pop_back();
        const int first = before.starts.empty() ? begin : before.starts.back();
        QSizeF column(0, before.starts.empty() ? 0 : turnHeight);
        for (int row = first; row < end; ++row) {
            column = {std::max(column.width(), rows[row].width + gutter), column.height() + rows[row].height};
            Cutting after{before.starts,
                          {before.size.width() + column.width(), std::max(before.size.height(), column.height())},
                          before.lanes,
                          std::min(before.shortest, column.height())};
            if (row + 1 == end) {
                if (!best || rankOf(after) > rankOf(*best))
                    best = std::move(after);
            } else if (row + 1 - first >= shortestColumn && end - row > shortestColumn &&
                       rows[row + 1].lanes <= mostLanes && std::ssize(after.starts) + 1 < mostColumns) {
                after.starts.push_back(row + 1);
                after.lanes += rows[row + 1].lanes;
                waiting.push_back(std::move(after));
            }
        }
    }
    return best ? best->starts : std::vector<int>();
}

namespace {
class ColumnFolder {
public:
    ColumnFolder(const Piece& piece, std::span<const int> starts, LevelGeometry& geometry)
        : m_piece(piece)
        , m_starts(starts)
        , m_geometry(geometry)
        , m_graph(geometry.level->graph)
        , m_columns(starts.size() + 1)
    {
    }

    QSizeF fold()
    {
        measureBoxes();
        for (const int leg : m_piece.legs)
            measureLeg(leg);
        const QSizeF size = arrange();
        for (const int leg : m_piece.legs)
            reroute(leg);
        for (const int node : m_piece.nodes)
            m_geometry.nodes[node].moveTopLeft(m_columns[columnOf(node)].moved(m_geometry.nodes[node].topLeft()));
        return size;
    }

private:
    struct Column {
        /// Around its boxes and the legs beside them, before it is moved.
        QRectF rect;
        /// The nets that run in the lanes to its right.
        std::vector<int> lanes;
        /// The middles of the gaps above its rows, and below the last.
        std::vector<double> gaps;
        QPointF shift;
        /// The stretches across it that something takes, in order. What lies between them is closed up.
        std::vector<std::pair<double, double>> taken;

        [[nodiscard]] QPointF moved(QPointF point) const
        {
            constexpr double widestGap = 12;
            double closed = 0;
            double right = rect.left();
            for (const auto& [from, to] : taken) {
                if (from > point.x())
                    break;
                closed += std::max(0.0, from - right - widestGap);
                right = std::max(right, to);
            }
            return point + shift - QPointF(closed, 0);
        }
    };

    /// A change of place across the flow, within one gap.
    struct Crossing {
        double y = 0;
        double toX = 0;
    };

    [[nodiscard]] std::size_t columnOf(int node) const
    {
        return std::ranges::upper_bound(m_starts, m_graph.ranks[node]) - m_starts.begin();
    }

    /// For a port, it is the gap beside the nearest row of boxes.
    [[nodiscard]] double gapBelow(int node) const
    {
        const auto row = m_rows.find(m_graph.ranks[node]);
        return row == m_rows.end() ? m_rows.begin()->second.top() - aboveRow : row->second.bottom() + belowRow;
    }

    [[nodiscard]] double gapAbove(int node) const
    {
        const auto row = m_rows.find(m_graph.ranks[node]);
        return row == m_rows.end() ? m_rows.rbegin()->second.bottom() + belowRow : row->second.top() - aboveRow;
    }

    void measureBoxes()
    {
        constexpr double labelRoom = 72;
        for (const int node : m_piece.nodes) {
            if (node >= m_graph.boxCount)
                continue;
            const QRectF& box = m_geometry.nodes[node];
            const QRectF labelled = box.adjusted(0, 0, std::max(0.0, labelRoom - box.width() / 2), 0);
            m_columns[columnOf(node)].rect |= labelled;
            m_columns[columnOf(node)].taken.emplace_back(labelled.left(), labelled.right());
            m_rows[m_graph.ranks[node]] |= box;
        }
        for (const int node : m_piece.nodes)
            if (node < m_graph.boxCount)
                m_columns[columnOf(node)].gaps.push_back(gapAbove(node));
        for (Column& column : m_columns)
            column.gaps.push_back(column.rect.bottom() + belowRow);
    }

    /// Of a leg that leaves its column, only the points in the rows of its ends are kept.
    void measureLeg(int index)
    {
        const Leg& leg = m_graph.legs[index];
        std::vector<QPointF>& points = m_geometry.waypoints[index];
        const std::size_t first = columnOf(leg.from);
        const std::size_t last = columnOf(leg.to);
        if (first != last) {
            const double leaving = gapBelow(leg.from) - bendReach;
            const double arriving = gapAbove(leg.to) + bendReach;
            points.front().setY(std::min(points.front().y(), leaving - 1));
            points.back().setY(std::max(points.back().y(), arriving + 1));
            std::erase_if(points, [&](QPointF point) { return point.y() >= leaving && point.y() <= arriving; });
        }
        for (const QPointF point : points) {
            Column& column = m_columns[point.y() < gapBelow(leg.from) ? first : last];
            column.rect.setLeft(std::min(column.rect.left(), point.x() - 1));
            column.rect.setRight(std::max(column.rect.right(), point.x() + 1));
            column.rect.setBottom(std::max(column.rect.bottom(), point.y()));
            column.taken.emplace_back(point.x() - 1, point.x() + 1);
        }
        for (std::size_t column = first; column < last; ++column)
            if (std::ranges::count(m_columns[column].lanes, leg.net) == 0)
                m_columns[column].lanes.push_back(leg.net);
    }

    QSizeF arrange()
    {
        const double top = std::max(m_columns[0].rect.top(), aboveRow + 2 * bendReach);
        double left = 0;
        double bottom = 0;
        for (Column& column : m_columns) {
            sortDistinct(column.taken);
            column.shift = QPointF(left, top) - column.rect.topLeft();
            left = column.moved(column.rect.topRight()).x() +
                   (column.lanes.empty() ? 0 : 2 * laneMargin + laneStep * (column.lanes.size() - 1));
            bottom = std::max(bottom, top + column.rect.height() + belowRow + 2 * bendReach);
        }
        return {left, bottom};
    }

    /// From the source's column to each lane in turn, and from the last to `endX`.
    [[nodiscard]] std::vector<Crossing> crossingsOf(const Leg& leg, double endX) const
    {
        const std::size_t first = columnOf(leg.from);
        const std::size_t last = columnOf(leg.to);
        const double arrival = gapAbove(leg.to) + m_columns[last].shift.y();
        std::vector<Crossing> crossings;
        for (std::size_t index = first; index <= last; ++index) {
            const Column& column = m_columns[index];
            const auto distance = [&](double gap) { return std::abs(gap + column.shift.y() - arrival); };
            const double gap = index == first  ? gapBelow(leg.from)
                               : index == last ? gapAbove(leg.to)
                                               : std::ranges::min(column.gaps, {}, distance);
            const double lane = column.moved(column.rect.topRight()).x() + laneMargin +
                                laneStep * (std::ranges::find(column.lanes, leg.net) - column.lanes.begin());
            const Crossing crossing{gap + column.shift.y(), index == last ? endX : lane};
            // Two gaps that are nearly level leave no room for two bends.
            if (!crossings.empty() && std::abs(crossings.back().y - crossing.y) < 2 * bendReach)
                crossings.back() = {(crossings.back().y + crossing.y) / 2, crossing.toX};
            else
                crossings.push_back(crossing);
        }
        return crossings;
    }

    void reroute(int index) const
    {
        const Leg& leg = m_graph.legs[index];
        std::vector<QPointF>& points = m_geometry.waypoints[index];
        const auto tail = std::ranges::find_if(points, [&](QPointF point) { return point.y() >= gapBelow(leg.from); });
        for (auto point = points.begin(); point != points.end(); ++point)
            *point = m_columns[columnOf(point < tail ? leg.from : leg.to)].moved(*point);
        if (columnOf(leg.from) == columnOf(leg.to))
            return;

        const std::vector<Crossing> crossings = crossingsOf(leg, tail->x());
        std::vector<QPointF> between;
        double x = std::prev(tail)->x();
        double heading = 1;
        for (std::size_t at = 0; at < crossings.size(); ++at) {
            const auto [y, toX] = crossings[at];
            // Two points side by side make a U-turn, and any others an S.
            between.emplace_back(std::exchange(x, toX), y - heading * bendReach);
            heading = at + 1 == crossings.size() || crossings[at + 1].y > y ? 1 : -1;
            between.emplace_back(toX, y + heading * bendReach);
        }
        points.insert(tail, between.begin(), between.end());
    }

    static constexpr double laneMargin = 14;
    /// From a row to the middle of the gap in which legs cross, which leaves room for an arrow.
    static constexpr double aboveRow = 18;
    static constexpr double belowRow = 14;
    static constexpr double bendReach = 7;

    const Piece& m_piece;
    std::span<const int> m_starts;
    LevelGeometry& m_geometry;
    const LevelGraph& m_graph;
    std::vector<Column> m_columns;
    /// Around the boxes of each rank.
    std::map<int, QRectF> m_rows;
};
} // namespace

QSizeF foldIntoColumns(const Piece& piece, std::span<const int> starts, LevelGeometry& geometry)
{
    return ColumnFolder(piece, starts, geometry).fold();
}
} // namespace graft
