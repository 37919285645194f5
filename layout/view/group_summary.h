#pragma once
#include "layout/view/item.h"

namespace graft {
class Hierarchy;

/// What a closed group is, as a figure in a paper would say it.
struct GroupSummary {
    /// One for each layer, such as `Conv2D 3×3, 64 → BatchNorm → ReLU`; for a large group, what it has most of.
    std::vector<std::string> lines;
    /// The weight of a group that is one layer, else noOp.
    OpId kernel = noOp;
    /// Of the weights in it. A shared one counts where it is first read.
    std::int64_t parameters = 0;
};

/// A repeat or a stack is described by a usual member. Takes time in proportion to the group's size.
[[nodiscard]] GroupSummary summariseGroup(const Hierarchy& hierarchy, ItemId id);
} // namespace graft
