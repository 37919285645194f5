#pragma once
#include "layout/view/expansion.h"

namespace graft {
/// A picture in which the whole model can be read on one screen.
struct FirstView {
    Expansion expansion;
    /// The open group with the longest chain, which may go on in further columns whatever else is opened later.
    ItemId longest = rootItem;
    /// How many rows of boxes stand above and below that group.
    double rowsAround = 0;
    /// For that group's open children: how many rows they add.
    std::map<ItemId, double> rowsInside = {};
};

[[nodiscard]] FirstView firstViewOf(const Hierarchy& hierarchy);

constexpr int mostColumns = 4;
/// A longer chain would not fit a screen anyway, and is easier to follow in one column.
constexpr int mostRowsInColumns = 30;
} // namespace graft
