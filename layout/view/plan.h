#pragma once
#include "layout/view/expansion.h"
#include "layout/view/ranking.h"

#include <QVarLengthArray>

namespace graft {
/// An open scope, or the whole picture.
struct Level {
    ItemId scope = rootItem;
    /// The index of the level around it.
    int parent = -1;
    int depth = 0;
    /// The items of the graph's boxes.
    std::vector<ItemId> children = {};
    /// What passes through each inlet and then each outlet, each part sorted.
    std::vector<SourceKey> ports = {};
    LevelGraph graph = {};
};

struct LegPlace {
    int level = 0;
    int leg = 0;
};

/// A curve before it has a shape: the edges from one source to one input of a card, or to one closed scope.
struct PlannedCurve {
    ItemId from = noItem;
    ItemId to = noItem;
    SourceKey source = 0;
    /// Of the plan's edges.
    int firstEdge = 0;
    int edgeCount = 0;
    /// Closes a loop.
    bool loops = false;
    /// Where it starts and ends: its boxes, or open scopes around them. noItem if it is not drawn at all.
    ItemId start = noItem;
    ItemId finish = noItem;
    /// From start to finish.
    QVarLengthArray<LegPlace, 2> legs = {};
};

/// The edges on one side of a box that no curve brings up to it. They show as one row of the box's face.
struct Stub {
    int count = 0;
    /// The one that it is named after.
    Edge edge;
};

struct Stubs {
    Stub in;
    Stub out;
};

/// What is drawn, before anything has a size or a place.
struct Plan {
    /// Parents first.
    std::vector<Level> levels;
    std::vector<PlannedCurve> curves;
    std::vector<Edge> edges;
    /// By item: the item whose box shows it, which is the outermost closed one around it, or itself.
    std::vector<ItemId> shownAs;
    /// By item: its level if it is shown open, else -1.
    std::vector<int> levelOf;
    std::vector<Stubs> stubs;
};

[[nodiscard]] Plan planPicture(const Hierarchy& hierarchy, const Expansion& expansion, const Progress& progress = {});
} // namespace graft
