#pragma once
#include "model/base/paged_vector.h"
#include "model/graph/op.h"

#include <span>

namespace graft {
/// Op ids by name, in an open hash table. Like a PagedVector, it must not be changed once it has been copied.
/// It stores no names, so each call is given the records that the ids refer to.
class NameIndex {
public:
    using Records = const PagedVector<OpPtr>&;

    /// The first op of that name, or noOp.
    [[nodiscard]] OpId find(Records records, std::string_view name) const;

    /// Ops whose name an earlier op has too, sorted by name and then by id.
    [[nodiscard]] const std::vector<OpId>& shadowed() const { return m_shadowed; }

    void insert(Records records, OpId op);
    /// Call while the record still has the name that it was inserted under.
    void erase(Records records, OpId op);
    /// Ends a run of changes: updates shadowed(), and gives each name that has lost its op to the next of that name.
    void promoteShadowed(Records records);

private:
    struct Slot {
        std::uint32_t hash = 0;
        OpId op = noOp;
    };

    /// The slot that holds the name, or the free one where it would go.
    [[nodiscard]] std::size_t probe(Records records, std::string_view name, std::uint32_t hash) const;
    void grow();

    PagedVector<Slot> m_slots{16};
    std::size_t m_used = 0;
    std::vector<OpId> m_shadowed;
};
} // namespace graft
