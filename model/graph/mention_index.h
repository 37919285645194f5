#pragma once
#include "model/base/paged_vector.h"
#include "model/graph/op.h"
#include "model/graph/op_set.h"

#include <functional>

namespace graft {
/// Finds the items that mention a name, such as the ops that call a function. Items are numbered from 0. Like a
/// PagedVector, it must not be changed once it has been copied.
class MentionIndex {
public:
    using NamesOf = std::function<std::vector<std::string>(int item)>;

    MentionIndex() = default;
    MentionIndex(std::size_t count, const NamesOf& namesOf);

    /// The items that mention one of these names, in ascending order.
    [[nodiscard]] std::vector<int> find(std::span<const std::string> names, const NamesOf& namesOf) const;

    /// Call when these of `count` items mention other names than before.
    void update(std::size_t count, const OpSet& changed, const NamesOf& before, const NamesOf& after);

private:
    [[nodiscard]] std::size_t bucketOf(std::string_view name) const;

    /// Items by the hash of a name that they mention. Empty while none does.
    PagedVector<std::vector<int>> m_buckets;
};
} // namespace graft
