#include "layout/view/ranking.h"

#include "layout/view/disjoint_sets.h"
#include "model/base/sort_distinct.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <numeric>
#include <set>
#include <span>
#include <unordered_map>

// Ranking gives each node a row, so that legs point down and are short. Legs that close a cycle are turned back first.
// In each piece, every node starts in the earliest row that its producers allow, and is then pulled down to just above
// its first consumer, or higher if that row is full. A node with more legs above than below moves up again. A leg needs
// a dummy in each row that it passes, so where a row would get too many, the longest legs are cut, and the pieces are
// found anew.

namespace graft {
namespace {
constexpr int mostBoxesInRow = 9;

int upperEnd(const Leg& leg)
{
    return leg.back ? leg.to : leg.from;
}

int lowerEnd(const Leg& leg)
{
    return leg.back ? leg.from : leg.to;
}

/// The legs that decide ranks at each node, by one of their ends.
class LegsByNode {
public:
    LegsByNode(const LevelGraph& level, int (*end)(const Leg&)) : m_first(level.nodeCount() + 2)
    {
        // A counting sort. Counts stand two places late, so that filling in the legs leaves each node's start in place.
        for (const Leg& leg : level.legs)
            m_first[end(leg) + 2] += leg.cut && !leg.orders ? 0 : 1;
        std::partial_sum(m_first.begin(), m_first.end(), m_first.begin());
        m_legs.resize(m_first.back());
        for (int leg = 0; leg < std::ssize(level.legs); ++leg)
            if (!level.legs[leg].cut || level.legs[leg].orders)
                m_legs[m_first[end(level.legs[leg]) + 1]++] = leg;
    }

    std::span<const int> operator[](int node) const
    {
        return {m_legs.begin() + m_first[node], m_legs.begin() + m_first[node + 1]};
    }

private:
    std::vector<int> m_first;
    std::vector<int> m_legs;
};

/// Scopes that feed each other make cycles even in a legal graph. A depth-first search turns only legs on a cycle.
void turnCyclesBack(LevelGraph& level)
{
    enum class Visit : std::uint8_t { New, Open, Done };
    const LegsByNode below(level, upperEnd);
    const LegsByNode above(level, lowerEnd);
    std::vector<Visit> visits(level.nodeCount(), Visit::New);
    std::vector<int> starts(level.nodeCount());
    std::iota(starts.begin(), starts.end(), 0);
    std::ranges::stable_partition(starts, [&](int node) { return above[node].empty(); });
    std::vector<std::pair<int, std::size_t>> path;
    for (const int start : starts) {
        if (visits[start] == Visit::New)
            path.emplace_back(start, 0);
        while (!path.empty()) {
            const auto [node, next] = path.back();
            visits[node] = next < below[node].size() ? Visit::Open : Visit::Done;
            if (visits[node] == Visit::Done) {
                path.pop_back();
                continue;
            }
            ++path.back().second;
            Leg& leg = level.legs[below[node][next]];
            if (visits[lowerEnd(leg)] == Visit::New)
                path.emplace_back(lowerEnd(leg), 0);
            else if (visits[lowerEnd(leg)] == Visit::Open)
                leg.back = !leg.back;
        }
    }
}

std::vector<Piece> piecesOf(const LevelGraph& level)
{
    DisjointSets sets(level.nodeCount());
    for (const Leg& leg : level.legs)
        if (!leg.cut)
            sets.join(leg.from, leg.to);
    std::vector<Piece> pieces;
    std::vector<int> pieceOf(level.nodeCount(), -1);
    for (int node = 0; node < level.nodeCount(); ++node) {
        if (sets.leaderOf(node) == node && node < level.boxCount) {
            pieceOf[node] = std::ssize(pieces);
            pieces.emplace_back();
        }
        pieceOf[node] = pieceOf[sets.leaderOf(node)];
        if (pieceOf[node] >= 0)
            pieces[pieceOf[node]].nodes.push_back(node);
    }
    for (int leg = 0; leg < std::ssize(level.legs); ++leg)
        if (!level.legs[leg].cut)
            pieces[pieceOf[level.legs[leg].from]].legs.push_back(leg);
    return pieces;
}

/// Counts the boxes in each row, and finds the nearest row above with room.
class RowSpace {
public:
    explicit RowSpace(int lastRank) : m_lastRank(lastRank) {}

    int takeAtOrAbove(int rank)
    {
        int row = m_lastRank - rank;
        while (count(row) >= mostBoxesInRow) {
            const int next = m_skips[row];
            if (count(next) >= mostBoxesInRow)
                m_skips[row] = m_skips[next];
            row = next;
        }
        ++count(row);
        return m_lastRank - row;
    }

    bool move(int from, int to)
    {
        if (count(m_lastRank - to) >= mostBoxesInRow)
            return false;
        --count(m_lastRank - from);
        ++count(m_lastRank - to);
        return true;
    }

private:
    int& count(int row)
    {
        while (row >= std::ssize(m_counts)) {
            m_counts.push_back(0);
            m_skips.push_back(std::ssize(m_counts));
        }
        return m_counts[row];
    }

    int m_lastRank;
    std::vector<int> m_counts;
    /// By row, counted upwards: a higher row, with only full ones between.
    std::vector<int> m_skips;
};

class Ranker {
public:
    explicit Ranker(LevelGraph& level)
        : m_level(level)
        , m_ranks(level.ranks)
        , m_below(level, upperEnd)
        , m_above(level, lowerEnd)
        , m_waiting(level.nodeCount())
    {
    }

    void rank(const Piece& piece)
    {
        const std::vector<int> order = rankEarliest(piece);
        int lastRank = 0;
        for (const int node : order)
            lastRank = std::max(lastRank, m_ranks[node]);
        RowSpace rows(lastRank);
        pullDown(order, rows);
        for (const int node : order) {
            if (node >= m_level.boxCount || m_above[node].size() <= m_below[node].size())
                continue;
            int highest = INT_MIN;
            for (const int leg : m_above[node])
                highest = std::max(highest, m_ranks[upperEnd(m_level.legs[leg])] + 1);
            if (rows.move(m_ranks[node], highest))
                m_ranks[node] = highest;
        }
    }

private:
    /// Makes each node wait for its legs on one side, and returns those that have none.
    std::vector<int> beginWaiting(std::span<const int> nodes, const LegsByNode& side)
    {
        std::vector<int> ready;
        for (const int node : nodes) {
            m_waiting[node] = std::ssize(side[node]);
            if (m_waiting[node] == 0)
                ready.push_back(node);
        }
        return ready;
    }

    /// Returns the nodes in topological order.
    std::vector<int> rankEarliest(const Piece& piece)
    {
        std::vector<int> order = beginWaiting(piece.nodes, m_above);
        for (std::size_t next = 0; next < order.size(); ++next) {
            for (const int leg : m_below[order[next]]) {
                const int lower = lowerEnd(m_level.legs[leg]);
                m_ranks[lower] = std::max(m_ranks[lower], m_ranks[order[next]] + 1);
                --m_waiting[lower];
                if (m_waiting[lower] == 0)
                    order.push_back(lower);
            }
        }
        assert(order.size() == piece.nodes.size() && "no cycle is left");
        return order;
    }

    /// Moves each node down to its first consumer. A branch is followed to its top before the next, so that full rows
    /// push up whole branches and do not tear them apart.
    void pullDown(std::span<const int> order, RowSpace& rows)
    {
        std::vector<int> ready = beginWaiting(order, m_below);
        while (!ready.empty()) {
            const int node = ready.back();
            ready.pop_back();
            int wanted = m_below[node].empty() ? m_ranks[node] : INT_MAX;
            for (const int leg : m_below[node]) {
                const int lower = lowerEnd(m_level.legs[leg]);
                wanted = std::min(wanted, m_ranks[lower] - 1);
            }
            m_ranks[node] = node < m_level.boxCount ? rows.takeAtOrAbove(wanted) : wanted;
            for (const int leg : m_above[node]) {
                const int upper = upperEnd(m_level.legs[leg]);
                --m_waiting[upper];
                if (m_waiting[upper] == 0)
                    ready.push_back(upper);
            }
        }
    }

    LevelGraph& m_level;
    std::vector<int>& m_ranks;
    LegsByNode m_below;
    LegsByNode m_above;
    std::vector<int> m_waiting;
};

/// Closes up rows without a box, starts at 0, and gives the ports their own rows. Returns the number of rows.
int compactRanks(LevelGraph& level, const Piece& piece)
{
    std::vector<int> used;
    for (const int node : piece.nodes)
        if (node < level.boxCount)
            used.push_back(level.ranks[node]);
    sortDistinct(used);
    const int first = std::ranges::any_of(piece.nodes, [&](int node) { return level.isInlet(node); }) ? 1 : 0;
    for (const int node : piece.nodes) {
        int& rank = level.ranks[node];
        rank = level.isInlet(node)    ? 0
               : level.isOutlet(node) ? first + std::ssize(used)
                                      : first + (std::ranges::lower_bound(used, rank) - used.begin());
    }
    return first + std::ssize(used) + 1;
}

/// Legs at the border, those on the data path and short ones get their dummies first. Returns whether any leg was cut.
bool cutAtCrowdedRows(LevelGraph& level, const Piece& piece, int rowCount)
{
    // The keys are worked out once, since in a large level each look at a leg is a cache miss.
    std::vector<std::tuple<bool, bool, int, int>> legs;
    for (const int index : piece.legs) {
        const Leg& leg = level.legs[index];
        if (const int span = level.ranks[leg.to] - level.ranks[leg.from]; span != 1)
            legs.emplace_back(std::max(leg.from, leg.to) < level.boxCount, leg.dataDepth < 0, std::abs(span), index);
    }
    if (legs.size() <= mostDummiesInRow)
        return false;
    std::ranges::sort(legs);
    std::vector<int> dummies(rowCount);
    std::set<int> fullRows;
    std::unordered_map<int, int> lastDummyOfNet;
    bool anyCut = false;
    for (const auto& [isInner, isOffPath, span, index] : legs) {
        Leg& leg = level.legs[index];
        int first = level.ranks[leg.to];
        int last = level.ranks[leg.from];
        if (!leg.back) {
            const auto known = lastDummyOfNet.find(leg.net);
            first = (known == lastDummyOfNet.end() ? level.ranks[leg.from] : known->second) + 1;
            last = level.ranks[leg.to] - 1;
        }
        const auto full = fullRows.lower_bound(first);
        leg.cut = full != fullRows.end() && *full <= last;
        anyCut = anyCut || leg.cut;
        if (leg.cut)
            continue;
        for (int row = first; row <= last; ++row) {
            ++dummies[row];
            if (dummies[row] == mostDummiesInRow)
                fullRows.insert(row);
        }
        if (!leg.back)
            lastDummyOfNet[leg.net] = std::max(last, first - 1);
    }
    return anyCut;
}
} // namespace

void assignRanks(LevelGraph& level)
{
    level.ranks.assign(level.nodeCount(), 0);
    level.pieces = piecesOf(level);
    // Pieces are ranked one by one.
    std::vector<const Piece*> pieceOf(level.nodeCount());
    for (const Piece& piece : level.pieces)
        for (const int node : piece.nodes)
            pieceOf[node] = &piece;
    for (Leg& leg : level.legs)
        leg.orders = leg.orders && pieceOf[leg.from] && pieceOf[leg.from] == pieceOf[leg.to];
    turnCyclesBack(level);
    Ranker ranker(level);
    bool anyCut = false;
    for (const Piece& piece : level.pieces) {
        if (piece.legs.empty())
            continue;
        ranker.rank(piece);
        const int rowCount = compactRanks(level, piece);
        const bool wasCut = cutAtCrowdedRows(level, piece, rowCount);
        anyCut = anyCut || wasCut;
    }
    if (anyCut) {
        level.pieces = piecesOf(level);
        for (const Piece& piece : level.pieces)
            compactRanks(level, piece);
    }
    assert(std::ranges::all_of(level.legs, [&](const Leg& leg) {
        return leg.cut || level.ranks[upperEnd(leg)] < level.ranks[lowerEnd(leg)];
    }));
}
} // namespace graft
