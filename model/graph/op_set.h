#pragma once
#include "model/graph/tensor.h"

#include <bit>
#include <span>
#include <vector>

namespace graft {
/// A set of op ids with constant-time membership.
class OpSet {
public:
    OpSet() = default;

    explicit OpSet(std::span<const OpId> ops)
    {
        for (const OpId op : ops)
            insert(op);
    }

    [[nodiscard]] bool contains(OpId op) const
    {
        return op >= 0 && op / wordSize < std::ssize(m_words) && (m_words[op / wordSize] & bitOf(op)) != 0;
    }

    [[nodiscard]] int size() const { return m_size; }

    [[nodiscard]] bool empty() const { return m_size == 0; }

    /// Whether it was new.
    bool insert(OpId op)
    {
        if (contains(op))
            return false;
        if (op / wordSize >= std::ssize(m_words))
            m_words.resize(2 * static_cast<std::size_t>(op / wordSize) + 1);
        m_words[op / wordSize] |= bitOf(op);
        ++m_size;
        return true;
    }

    void erase(OpId op)
    {
        if (!contains(op))
            return;
        m_words[op / wordSize] &= ~bitOf(op);
        --m_size;
    }

    /// In file order.
    [[nodiscard]] std::vector<OpId> ids() const
    {
        std::vector<OpId> ops;
        ops.reserve(m_size);
        for (int word = 0; std::ssize(ops) < m_size; ++word)
            for (std::uint64_t rest = m_words[word]; rest != 0; rest &= rest - 1)
                ops.push_back(word * wordSize + std::countr_zero(rest));
        return ops;
    }

private:
    static constexpr int wordSize = 64;

    static std::uint64_t bitOf(OpId op) { return std::uint64_t{1} << (op % wordSize); }

    std::vector<std::uint64_t> m_words;
    int m_size = 0;
};
} // namespace graft
