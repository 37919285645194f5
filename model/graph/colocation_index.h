#pragma once
#include "model/base/paged_vector.h"
#include "model/graph/op.h"
#include "model/graph/op_set.h"

namespace graft {
/// Finds the ops whose `_class` attr names an op. Like a PagedVector, it must not be changed once it has been copied.
class ColocationIndex {
public:
    using Records = const PagedVector<OpPtr>&;

    ColocationIndex() = default;
    explicit ColocationIndex(Records records);

    /// The ops that are colocated with one of these names, in file order.
    [[nodiscard]] std::vector<OpId> find(Records records, std::span<const std::string> names) const;

    /// Call when the records of these ops have changed.
    void update(Records before, Records after, const OpSet& changed);

private:
    [[nodiscard]] std::size_t bucketOf(std::string_view name) const;
    /// The buckets that may list one of the ops. For many ops that is all of them, which spares reading their attrs.
    [[nodiscard]] std::vector<std::size_t> bucketsWith(Records records, std::span<const OpId> ops) const;

    /// Ops by the hash of a name in their attr. Empty while no op has one.
    PagedVector<std::vector<OpId>> m_buckets;
};
} // namespace graft
