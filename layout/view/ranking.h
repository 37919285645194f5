#pragma once
#include <cstdint>
#include <vector>

namespace graft {
/// Tells apart the things that curves start from: a card's port, or a closed scope's data or control.
using SourceKey = std::int64_t;

/// The part of a curve that lies in one level, between two of that level's nodes. Curves may share a leg.
struct Leg {
    int from = 0;
    int to = 0;
    /// Legs of one net start at the same point, and share their dummies.
    int net = 0;
    SourceKey source = 0;
    bool control = false;
    /// Its net carries many tensors.
    bool bundled = false;
    /// Runs against the flow.
    bool back = false;
    /// Is not drawn: its ends get stubs.
    bool cut = false;
    /// Though cut, it keeps its target below its source.
    bool orders = false;
    /// The depth of the latest op whose data it carries; -1 if it is off the data path.
    int dataDepth = -1;
    /// Where the two inputs of a card must not change places: which one it is, from 1.
    int operand = 0;
};

/// Nodes that drawn legs connect.
struct Piece {
    /// Ascending, so a box comes first.
    std::vector<int> nodes;
    std::vector<int> legs;
};

/// What is drawn directly inside one scope. Its nodes are its boxes, then its inlets, then its outlets: the points
/// where curves cross its border.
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

/// A dummy is a thin node that keeps a leg's way clear through a row that it only passes.
constexpr int mostDummiesInRow = 36;

/// Fills in ranks and pieces. Turns back the legs that close cycles, keeps rows short, and cuts the longest legs where
/// too many would pass a row. Afterwards each drawn leg leads to a later row, or to an earlier one if it is `back`.
void assignRanks(LevelGraph& level);
} // namespace graft
