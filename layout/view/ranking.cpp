#include "layout/view/ranking.h"

#include "layout/view/disjoint_sets.h"
#include "model/base/sort_by_small_key.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <numeric>
#include <set>
#include <span>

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

bool decidesRanks(const Leg& leg)
{
    return !leg.cut || leg.orders;
}

/// A number for each leg that decides ranks, listed under one of its ends.
class LegsByNode {
public:
    template <typename NumberOf>
    LegsByNode(const LevelGraph& level, int (*end)(const Leg&), NumberOf numberOf) : m_first(level.nodeCount() + 2)
    {
        // A counting sort. Counts stand two places late, so that filling in the legs leaves each node's start in place.
        for (const Leg& leg : level.legs)
            m_first[end(leg) + 2] += decidesRanks(leg) ? 1 : 0;
        std::partial_sum(m_first.begin(), m_first.end(), m_first.begin());
        m_numbers.resize(m_first.back());
        for (const Leg& leg : level.legs)
            if (decidesRanks(leg))
                m_numbers[m_first[end(leg) + 1]++] = numberOf(leg);
    }

    std::span<const int> operator[](int node) const
    {
        return {m_numbers.begin() + m_first[node], m_numbers.begin() + m_first[node + 1]};
    }

private:
    std::vector<int> m_first;
    std::vector<int> m_numbers;
};

/// Scopes that feed each other make cycles even in a legal graph. A depth-first search turns only legs on a cycle.
void turnCyclesBack(LevelGraph& level)
{
    enum class Visit : std::uint8_t { New, Open, Done };
    // Boxes mostly come in the order of their depth, which leaves no room for a cycle.
    if (std::ranges::all_of(level.legs, [&](const Leg& leg) {
            return !decidesRanks(leg) || upperEnd(leg) < lowerEnd(leg) || level.isInlet(upperEnd(leg));
        }))
        return;
    const auto indexOf = [&](const Leg& leg) { return static_cast<int>(&leg - level.legs.data()); };
    const LegsByNode below(level, upperEnd, indexOf);
    const LegsByNode above(level, lowerEnd, indexOf);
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
            const int lower = lowerEnd(leg);
            if (visits[lower] == Visit::New)
                path.emplace_back(lower, 0);
            else if (visits[lower] == Visit::Open)
                leg.back = !leg.back;
        }
    }
}

void findPieces(LevelGraph& level)
{
    DisjointSets sets(level.nodeCount());
    for (const Leg& leg : level.legs)
        if (!leg.cut)
            sets.join(leg.from, leg.to);
    std::vector<Piece> pieces;
    level.positions.resize(level.nodeCount());
    std::vector<int> pieceOf(level.nodeCount(), -1);
    for (int node = 0; node < level.nodeCount(); ++node) {
        if (sets.leaderOf(node) == node && node < level.boxCount) {
            pieceOf[node] = std::ssize(pieces);
            pieces.emplace_back();
        }
        pieceOf[node] = pieceOf[sets.leaderOf(node)];
        if (pieceOf[node] < 0)
            continue;
        std::vector<int>& members = pieces[pieceOf[node]].nodes;
        level.positions[node] = std::ssize(members);
        members.push_back(node);
    }
    for (int leg = 0; leg < std::ssize(level.legs); ++leg)
        if (!level.legs[leg].cut)
            pieces[pieceOf[level.legs[leg].from]].legs.push_back(leg);
    level.pieces = std::move(pieces);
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
        , m_below(level, upperEnd, lowerEnd)
        , m_above(level, lowerEnd, upperEnd)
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
            for (const int upper : m_above[node])
                highest = std::max(highest, m_ranks[upper] + 1);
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
            for (const int lower : m_below[order[next]]) {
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
            for (const int lower : m_below[node])
                wanted = std::min(wanted, m_ranks[lower] - 1);
            m_ranks[node] = node < m_level.boxCount ? rows.takeAtOrAbove(wanted) : wanted;
            for (const int upper : m_above[node]) {
                --m_waiting[upper];
                if (m_waiting[upper] == 0)
                    ready.push_back(upper);
            }
        }
    }

    LevelGraph& m_level;
    std::vector<int>& m_ranks;
    /// Each node's neighbours.
    LegsByNode m_below;
    LegsByNode m_above;
    std::vector<int> m_waiting;
};

/// Closes up rows without a box, starts at 0, and gives the ports their own rows. Returns the number of rows.
int compactRanks(LevelGraph& level, const Piece& piece)
{
    const auto boxes = std::span(piece.nodes.begin(), std::ranges::lower_bound(piece.nodes, level.boxCount));
    const auto rankOf = [&](int node) { return level.ranks[node]; };
    const int lowest = rankOf(std::ranges::min(boxes, {}, rankOf));
    // By rank, from the lowest: how many rows with a box there are up to it.
    std::vector<int> rows(rankOf(std::ranges::max(boxes, {}, rankOf)) - lowest + 1);
    for (const int node : boxes)
        rows[rankOf(node) - lowest] = 1;
    std::partial_sum(rows.begin(), rows.end(), rows.begin());
    const int first = std::ranges::any_of(piece.nodes, [&](int node) { return level.isInlet(node); }) ? 1 : 0;
    for (const int node : piece.nodes) {
        int& rank = level.ranks[node];
        rank = level.isInlet(node) ? 0 : level.isOutlet(node) ? first + rows.back() : first + rows[rank - lowest] - 1;
    }
    return first + rows.back() + 1;
}

/// Counts the dummies in each row of a piece.
class DummySpace {
public:
    explicit DummySpace(int rowCount) : m_counts(rowCount) {}

    /// Takes a place in each of these rows, unless one of them is full.
    bool take(int first, int last)
    {
        if (first > last)
            return true;
        if (m_counts[first] == mostDummiesInRow)
            return false;
        if (const auto full = m_fullRows.lower_bound(first); full != m_fullRows.end() && *full <= last)
            return false;
        for (int row = first; row <= last; ++row) {
            ++m_counts[row];
            if (m_counts[row] == mostDummiesInRow)
                m_fullRows.insert(row);
        }
        return true;
    }

private:
    std::vector<int> m_counts;
    std::set<int> m_fullRows;
};

/// A leg that needs dummies, with all that is asked of it, since in a large level each look at a leg is a cache miss.
struct LongLeg {
    bool isInner = false;
    bool isOffPath = false;
    bool back = false;
    int leg = 0;
    /// Counted within the piece.
    int net = 0;
    int fromRank = 0;
    int toRank = 0;

    /// The lower, the sooner it is served.
    [[nodiscard]] int turn(int rowCount) const
    {
        return ((isInner ? 2 : 0) + (isOffPath ? 1 : 0)) * rowCount + std::abs(toRank - fromRank);
    }
};

/// Legs at the border, those on the data path and short ones get their dummies first. Returns whether any leg was cut.
bool cutAtCrowdedRows(LevelGraph& level, const Piece& piece, int rowCount)
{
    if (piece.legs.size() <= mostDummiesInRow)
        return false;
    std::vector<LongLeg> legs;
    legs.reserve(piece.legs.size());
    for (const int index : piece.legs) {
        const Leg& leg = level.legs[index];
        if (level.ranks[leg.to] - level.ranks[leg.from] == 1)
            continue;
        const int net = legs.empty() ? 0 : legs.back().net + (level.legs[legs.back().leg].net == leg.net ? 0 : 1);
        legs.push_back({.isInner = std::max(leg.from, leg.to) < level.boxCount,
                        .isOffPath = leg.dataDepth < 0,
                        .back = leg.back,
                        .leg = index,
                        .net = net,
                        .fromRank = level.ranks[leg.from],
                        .toRank = level.ranks[leg.to]});
    }
    if (legs.size() <= mostDummiesInRow)
        return false;
    std::vector<int> lastDummyOfNet(legs.back().net + 1);
    sortBySmallKey(legs, [&](const LongLeg& leg) { return leg.turn(rowCount); });
    DummySpace dummies(rowCount);
    bool anyCut = false;
    for (const LongLeg& leg : legs) {
        const int first = leg.back ? leg.toRank : std::max(leg.fromRank, lastDummyOfNet[leg.net]) + 1;
        const int last = leg.back ? leg.fromRank : leg.toRank - 1;
        if (!dummies.take(first, last)) {
            level.legs[leg.leg].cut = true;
            anyCut = true;
        } else if (!leg.back) {
            lastDummyOfNet[leg.net] = std::max(last, first - 1);
        }
    }
    return anyCut;
}
} // namespace

void assignRanks(LevelGraph& level)
{
    level.ranks.assign(level.nodeCount(), 0);
    findPieces(level);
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
        findPieces(level);
        for (const Piece& piece : level.pieces)
            compactRanks(level, piece);
    }
    assert(std::ranges::all_of(level.legs, [&](const Leg& leg) {
        return leg.cut || level.ranks[upperEnd(leg)] < level.ranks[lowerEnd(leg)];
    }));
}
} // namespace graft
