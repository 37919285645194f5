#pragma once
#include "layout/view/siblings.h"

namespace graft {
// Each looks at the siblings' names from `offset` on, which leaves out what they have from the groups around them.

/// Runs whose names start alike, such as `block_3_expand` to `block_3_project`, with what stands between them.
[[nodiscard]] std::vector<Siblings::Group> blocksByPrefix(const Siblings& siblings, std::size_t offset);
/// Chains of at least `shortest` like siblings. A few that differ may belong to a chain of one name, and are marked
/// odd.
[[nodiscard]] std::vector<Siblings::Group> repeatsAmong(const Siblings& siblings, std::size_t offset, int shortest);
/// Siblings that differ only in their number, and read from the same ones.
[[nodiscard]] std::vector<Siblings::Group> stacksAmong(const Siblings& siblings, std::size_t offset);
/// Layers whose names end in the same word, and that one sibling gathers, such as the heads of a detector.
[[nodiscard]] std::vector<Siblings::Group> headsAmong(const Siblings& siblings, std::size_t offset);
} // namespace graft
