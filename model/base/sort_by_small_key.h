#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

namespace graft {
/// A stable sort by a key from 0 up. It takes time in proportion to the count and to the largest key.
template <typename Value, typename KeyOf>
void sortBySmallKey(std::vector<Value>& values, const KeyOf& keyOf)
{
    if (values.empty())
        return;
    std::vector<int> starts(keyOf(*std::ranges::max_element(values, {}, keyOf)) + 2);
    for (const Value& value : values)
        ++starts[keyOf(value) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Value> sorted(values.size());
    for (Value& value : values)
        sorted[starts[keyOf(value)]++] = std::move(value);
    values = std::move(sorted);
}
} // namespace graft
