#include "layout/engine/columns.h"

#include "layout/view/first_view.h"
#include "model/base/sort_distinct.h"

#include <cmath>
#include <map>
#include <ranges>

// A long chain is cut between rows, where few legs pass, and the parts stand side by side like the columns of a page.
// A leg that was cut turns at the foot of its column, runs up a lane of its own, and turns down into the next column.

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
                              double around, double rowGap)
{
    constexpr int shortestColumn = 2;
    constexpr double gutter = 30;
    const std::vector<RowSize> rows = rowSizes(graph, piece, sizes, rowGap);
    const int end = std::ssize(rows) - (rows.back().height == 0 ? 1 : 0);
    const int begin = rows.front().height == 0 ? 1 : 0;
    if (end - begin > mostRowsInColumns)
        return {};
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
                if (!best || std::pair(meritOf(after, room, around), -after.size.height()) >
                                 std::pair(meritOf(*best, room, around), -best->size.height()))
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
        measure();
        const QSizeF size = arrange();
        for (const int leg : m_piece.legs)
            reroute(m_geometry.waypoints[leg]);
        for (const int node : m_piece.nodes)
            m_geometry.nodes[node].moveTopLeft(columnOf(node).moved(m_geometry.nodes[node].topLeft()));
        return size;
    }

private:
    struct Column {
        /// Around its boxes and the legs beside them, before it is moved.
        QRectF rect;
        /// Where legs leave it at its foot, from left to right.
        std::vector<double> exits;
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

    Column& columnOf(int node)
    {
        return m_columns[std::ranges::upper_bound(m_starts, m_graph.ranks[node]) - m_starts.begin()];
    }

    /// A leg bends only in the last part of a gap, just above its arrow.
    std::size_t columnAt(QPointF point) const
    {
        constexpr double arrowRoom = 8;
        std::size_t column = 0;
        while (column + 1 < m_columns.size() && point.y() >= m_columns[column + 1].rect.top() - arrowRoom)
            ++column;
        return column;
    }

    void measure()
    {
        constexpr double labelRoom = 72;
        for (const int node : m_piece.nodes) {
            const QRectF& box = m_geometry.nodes[node];
            const QRectF labelled = box.adjusted(0, 0, std::max(0.0, labelRoom - box.width() / 2), 0);
            if (node < m_graph.boxCount) {
                columnOf(node).rect |= labelled;
                columnOf(node).taken.emplace_back(labelled.left(), labelled.right());
            }
        }
        const auto widen = [](Column& column, double x) {
            column.rect.setLeft(std::min(column.rect.left(), x - 1));
            column.rect.setRight(std::max(column.rect.right(), x + 1));
            column.taken.emplace_back(x - 1, x + 1);
        };
        for (const int leg : m_piece.legs) {
            const std::vector<QPointF>& points = m_geometry.waypoints[leg];
            for (std::size_t at = 0; at < points.size(); ++at) {
                const std::size_t column = columnAt(points[at]);
                widen(m_columns[column], points[at].x());
                m_columns[column].rect.setBottom(std::max(m_columns[column].rect.bottom(), points[at].y()));
                for (std::size_t left = column; at + 1 < points.size() && left < columnAt(points[at + 1]); ++left) {
                    m_columns[left].exits.push_back(points[at].x());
                    widen(m_columns[left], points[at].x());
                }
            }
        }
        for (Column& column : m_columns) {
            sortDistinct(column.exits);
            sortDistinct(column.taken);
        }
    }

    QSizeF arrange()
    {
        const auto lanes = std::ranges::max(
            m_columns | std::views::transform([](const Column& column) { return column.exits.size(); }));
        const double top = std::max(m_columns[0].rect.top(), turnHeight + laneStep * (lanes + 1));
        double left = 0;
        double bottom = 0;
        for (Column& column : m_columns) {
            column.shift = QPointF(left, top) - column.rect.topLeft();
            const bool isLast = &column == &m_columns.back();
            left = column.moved(column.rect.topRight()).x() +
                   (isLast ? 0 : 2 * laneMargin + laneStep * (column.exits.size() - 1));
            bottom = std::max(bottom, top + column.rect.height() + turnHeight + laneStep * column.exits.size());
        }
        return {left, bottom};
    }

    void reroute(std::vector<QPointF>& points) const
    {
        std::vector<QPointF> moved;
        std::size_t current = columnAt(points.front());
        double x = 0;
        for (const QPointF point : points) {
            for (; current < columnAt(point); ++current) {
                const Column& from = m_columns[current];
                const Column& to = m_columns[current + 1];
                // The lanes nest, so that they keep their order and do not cross.
                const double fromLeft = laneStep * (std::ranges::lower_bound(from.exits, x) - from.exits.begin());
                const double fromRight = laneStep * (from.exits.size() - 1) - fromLeft;
                const double lane = from.moved(from.rect.topRight()).x() + laneMargin + fromRight;
                const double foot = from.rect.bottom() + from.shift.y() + laneStep + fromRight;
                const double head = to.rect.top() + to.shift.y() - 8 - fromLeft;
                moved.insert(moved.end(),
                             {{from.moved({x, 0}).x(), foot}, {lane, foot}, {lane, head}, {to.moved(point).x(), head}});
            }
            x = point.x();
            moved.push_back(m_columns[current].moved(point));
        }
        points = std::move(moved);
    }

    static constexpr double laneMargin = 14;

    const Piece& m_piece;
    std::span<const int> m_starts;
    LevelGeometry& m_geometry;
    const LevelGraph& m_graph;
    std::vector<Column> m_columns;
};
} // namespace

QSizeF foldIntoColumns(const Piece& piece, std::span<const int> starts, LevelGeometry& geometry)
{
    return ColumnFolder(piece, starts, geometry).fold();
}
} // namespace graft
