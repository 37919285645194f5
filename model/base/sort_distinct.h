#pragma once
#include <algorithm>
#include <vector>

namespace graft {
/// Sorts, and drops repeats.
template <typename Value>
void sortDistinct(std::vector<Value>& values)
{
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
}
} // namespace graft
