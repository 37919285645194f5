#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

namespace graft {
/// Which of the numbers below a count have been joined.
class DisjointSets {
public:
    explicit DisjointSets(int count) : m_leaders(count) { std::iota(m_leaders.begin(), m_leaders.end(), 0); }

    /// The lowest member of its set.
    int leaderOf(int member)
    {
        while (m_leaders[member] != member) {
            // Halving the path keeps later searches short.
            m_leaders[member] = m_leaders[m_leaders[member]];
            member = m_leaders[member];
        }
        return member;
    }

    void join(int a, int b)
    {
        const auto [lower, higher] = std::minmax({leaderOf(a), leaderOf(b)});
        m_leaders[higher] = lower;
    }

private:
    std::vector<int> m_leaders;
};
} // namespace graft
