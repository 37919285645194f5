#pragma once
#include "model/graph/tensor.h"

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

    [[nodiscard]] bool contains(OpId op) const { return op >= 0 && op < std::ssize(m_members) && m_members[op]; }

    [[nodiscard]] int size() const { return m_size; }

    [[nodiscard]] bool empty() const { return m_size == 0; }

    /// Whether it was new.
    bool insert(OpId op)
    {
        if (contains(op))
            return false;
        if (op >= std::ssize(m_members))
            m_members.resize(2 * static_cast<std::size_t>(op) + 1);
        m_members[op] = true;
        ++m_size;
        return true;
    }

    void erase(OpId op)
    {
        if (!contains(op))
            return;
        m_members[op] = false;
        --m_size;
    }

    /// In file order.
    [[nodiscard]] std::vector<OpId> ids() const
    {
        std::vector<OpId> ops;
        ops.reserve(m_size);
        for (OpId op = 0; std::ssize(ops) < m_size; ++op)
            if (m_members[op])
                ops.push_back(op);
        return ops;
    }

private:
    std::vector<bool> m_members;
    int m_size = 0;
};
} // namespace graft
