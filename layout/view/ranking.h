#pragma once
#include <cstdint>
#include <vector>

namespace graft {
/// Tells apart the things that edges start from: a card's port, or a closed scope's data or control.
using SourceKey = std::int64_t;

/// The part of an edge that lies in one scope, between two of that scope's nodes.
struct Leg {
    int from = 0;
    int to = 0;
    /// Legs of one net start at the same point, and share a dummy through the rows that they pass.
    int net = 0;
    SourceKey source = 0;
    bool control = false;
    /// Its net carries many tensors.
    bool bundled = false;
    /// Runs against the flow.
    bool back = false;
    /// Is not drawn: its ends get stubs.
    bool cut = false;
};

/// Nodes that drawn legs connect.
struct Piece {
    std::vector<int> nodes;
    std::vector<int> legs;
};

/// What is drawn directly inside one scope. Its nodes are its boxes, then its inlets, then its outlets: the points
/// where edges cross its border.
struct LevelGraph {
    int boxCount = 0;
    int inletCount = 0;
    int outletCount = 0;
    std::vector<Leg> legs;

    /// Each node's row in its piece, from 0. Inlets and outlets have the first and last row to themselves.
    std::vector<int> ranks;
    /// A port whose legs are all cut is in none.
    std::vector<Piece> pieces;

    [[nodiscard]] int nodeCount() const { return boxCount + inletCount + outletCount; }

    [[nodiscard]] bool isInlet(int node) const { return node >= boxCount && node < boxCount + inletCount; }

    [[nodiscard]] bool isOutlet(int node) const { return node >= boxCount + inletCount; }
};

constexpr int mostDummiesInRow = 36;

/// Fills in ranks and pieces. Turns back the legs that close cycles, keeps rows short, and cuts the longest legs where
/// too many would pass a row.
void assignRanks(LevelGraph& level);
} // namespace graft
