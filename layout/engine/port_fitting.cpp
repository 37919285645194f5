#include "layout/engine/port_fitting.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

// The rows are swept down and up a few times. Each node wishes for the place where its edges to the row before would be
// straightest: their weighted median. A row is set as near to these wishes as its widths allow, once in its present
// order and once sorted by wish. A try is kept if it has fewer crossings, or as many and no more sway.

namespace graft {
namespace {
/// A chain of scopes that each leave right of where they are entered would otherwise walk off diagonally.
constexpr double mostScopeShift = 90;

/// An edge as one of its nodes sees it.
struct Pull {
    int other = 0;
    double ownOffset = 0;
    double otherOffset = 0;
    int weight = 1;
};

/// How many pairs of edges cross, given each edge's two ends. With one end in order, these are the pairs that are out
/// of order at the other, which a merge sort counts as it goes.
std::int64_t crossingsAmong(std::vector<std::pair<double, double>>& ends)
{
    std::ranges::sort(ends);
    if (std::ranges::is_sorted(ends, {}, &std::pair<double, double>::second))
        return 0;
    std::vector<std::pair<double, double>> merged(ends.size());
    std::int64_t crossings = 0;
    for (std::size_t run = 1; run < ends.size(); run *= 2) {
        for (std::size_t start = 0; start < ends.size(); start += 2 * run) {
            const std::size_t middle = std::min(start + run, ends.size());
            const std::size_t stop = std::min(middle + run, ends.size());
            for (std::size_t left = start, right = middle, to = start; to < stop; ++to) {
                const bool overtakes = left == middle || (right < stop && ends[right].second < ends[left].second);
                crossings += overtakes ? static_cast<std::int64_t>(middle - left) : 0;
                merged[to] = ends[overtakes ? right++ : left++];
            }
        }
        ends.swap(merged);
    }
    return crossings;
}

class PortFitter {
public:
    PortFitter(const LayeredGraph& graph, std::span<const OffsetEdge> offsetEdges, std::vector<double>& centres)
        : m_graph(graph)
        , m_centres(centres)
        , m_original(centres)
        , m_rows(graph.rows())
        , m_hasPorts(graph.nodes.size())
        , m_wishes(graph.nodes.size())
    {
        m_pulls.fill(std::vector<std::vector<Pull>>(graph.nodes.size()));
        for (const auto& [edge, upperOffset, lowerOffset] : offsetEdges) {
            m_pulls[above][edge.lower].push_back({edge.upper, lowerOffset, upperOffset, edge.weight});
            m_pulls[below][edge.upper].push_back({edge.lower, upperOffset, lowerOffset, edge.weight});
            m_hasPorts[edge.upper] = m_hasPorts[edge.upper] || upperOffset != 0;
            m_hasPorts[edge.lower] = m_hasPorts[edge.lower] || lowerOffset != 0;
        }
        for (std::vector<int>& row : m_rows)
            std::ranges::stable_sort(row, {}, [&](int node) { return centres[node]; });
    }

    void fit()
    {
        for (const int side : {above, below, above, below, above})
            for (std::size_t step = 0; step < m_rows.size(); ++step)
                improve(m_rows[side == above ? step : m_rows.size() - 1 - step], side);
    }

private:
    static constexpr int above = 0;
    static constexpr int below = 1;

    /// The crossings and the total sway of a row's edges.
    std::pair<std::int64_t, double> costOf(const std::vector<int>& row)
    {
        std::pair<std::int64_t, double> cost;
        for (const auto& pulls : m_pulls) {
            m_ends.clear();
            for (const int node : row) {
                for (const Pull& pull : pulls[node]) {
                    const auto& [own, other] =
                        m_ends.emplace_back(m_centres[node] + pull.ownOffset, m_centres[pull.other] + pull.otherOffset);
                    cost.second += pull.weight * std::abs(own - other);
                }
            }
            cost.first += crossingsAmong(m_ends);
        }
        return cost;
    }

    /// Where the node's edges on one side would be straightest.
    double wishOf(int node, int side)
    {
        std::vector<double>& wishes = m_numbers;
        wishes.clear();
        for (const Pull& pull : m_pulls[side][node].empty() ? m_pulls[1 - side][node] : m_pulls[side][node])
            wishes.insert(wishes.end(), pull.weight, m_centres[pull.other] + pull.otherOffset - pull.ownOffset);
        std::ranges::sort(wishes);
        const double median = (wishes[wishes.size() / 2] + wishes[(wishes.size() - 1) / 2]) / 2;
        return m_hasPorts[node]
                   ? std::clamp(median, m_original[node] - mostScopeShift, m_original[node] + mostScopeShift)
                   : median;
    }

    /// Sets the row as near to its wishes as its order allows: neighbours that collide move on as one block.
    void place(const std::vector<int>& row)
    {
        struct Block {
            std::size_t end;
            double weightedStarts;
            double weight;

            [[nodiscard]] double start() const { return weightedStarts / weight; }
        };

        std::vector<double>& offsets = m_numbers;
        offsets.clear();
        std::vector<Block> blocks;
        blocks.reserve(row.size());
        for (std::size_t i = 0; i < row.size(); ++i) {
            const int width = m_graph.nodes[row[i]].width;
            offsets.push_back(
                i == 0 ? 0 : offsets.back() + (m_graph.nodes[row[i - 1]].width + width) / 2.0 + LayeredGraph::gap);
            const double weight = m_hasPorts[row[i]] ? 1000 : 1;
            blocks.push_back({i + 1, weight * (m_wishes[row[i]] - offsets[i]), weight});
            while (blocks.size() > 1 && blocks[blocks.size() - 2].start() > blocks.back().start()) {
                const Block last = blocks.back();
                blocks.pop_back();
                blocks.back() = {last.end, blocks.back().weightedStarts + last.weightedStarts,
                                 blocks.back().weight + last.weight};
            }
        }
        std::size_t i = 0;
        for (const Block& block : blocks)
            for (; i < block.end; ++i)
                m_centres[row[i]] = block.start() + offsets[i];
    }

    /// An equal cost is taken too, so that a kink can slide along a chain and off its end.
    bool tryOrder(const std::vector<int>& order)
    {
        m_before.clear();
        for (const int node : order)
            m_before.push_back(m_centres[node]);
        const auto swapPlaces = [&] {
            for (std::size_t i = 0; i < order.size(); ++i)
                std::swap(m_centres[order[i]], m_before[i]);
        };
        place(order);
        if (std::ranges::equal(order, m_before, {}, [&](int node) { return m_centres[node]; }))
            return true;
        const auto cost = costOf(order);
        swapPlaces();
        const auto [crossings, sway] = costOf(order);
        const bool isKept = cost <= std::pair(crossings, sway + 0.01);
        if (isKept)
            swapPlaces();
        return isKept;
    }

    void improve(std::vector<int>& row, int side)
    {
        for (const int node : row)
            m_wishes[node] = wishOf(node, side);
        tryOrder(row);
        const auto wish = [&](int node) { return m_wishes[node]; };
        if (std::ranges::is_sorted(row, {}, wish))
            return;
        std::vector<int> sorted = row;
        std::ranges::stable_sort(sorted, {}, wish);
        if (tryOrder(sorted))
            row = std::move(sorted);
    }

    const LayeredGraph& m_graph;
    std::vector<double>& m_centres;
    std::vector<double> m_original;
    std::vector<std::vector<int>> m_rows;
    std::vector<bool> m_hasPorts;
    /// By node, for the row at hand.
    std::vector<double> m_wishes;
    /// By side, then by node.
    std::array<std::vector<std::vector<Pull>>, 2> m_pulls;
    /// Scratch space, which spares an allocation for each row.
    std::vector<std::pair<double, double>> m_ends;
    std::vector<double> m_numbers;
    std::vector<double> m_before;
};
} // namespace

void fitToPorts(const LayeredGraph& graph, std::span<const OffsetEdge> offsetEdges, std::vector<double>& centres)
{
    if (std::ranges::any_of(offsetEdges,
                            [](const OffsetEdge& edge) { return edge.upperOffset != 0 || edge.lowerOffset != 0; }))
        PortFitter(graph, offsetEdges, centres).fit();
}
} // namespace graft
