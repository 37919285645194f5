#pragma once
#include "layout/view/plan.h"

namespace graft {
/// Makes one level's graph from the curves that pass through it, records their legs and where they are cut, and
/// adds those that go on to the `passing` lists of the levels inside.
void buildLevel(const Hierarchy& hierarchy, Plan& plan, int level, std::vector<std::vector<int>>& passing);

[[nodiscard]] constexpr SourceKey sourceKey(ItemId box, int port)
{
    return (SourceKey{box} << 32) + port - controlPort;
}

[[nodiscard]] constexpr bool isControlKey(SourceKey key)
{
    return static_cast<std::uint32_t>(key) == 0;
}
} // namespace graft
