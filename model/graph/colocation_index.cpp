#include "model/graph/colocation_index.h"

#include "model/base/sort_distinct.h"
#include "model/graph/colocation.h"

#include <numeric>
#include <unordered_set>

namespace graft {
namespace {
constexpr std::size_t opsPerBucket = 8;

std::vector<std::string> anchorsOf(ColocationIndex::Records records, OpId id)
{
    return id < std::ssize(records) && records[id] ? colocatedWith(*records[id]) : std::vector<std::string>();
}
} // namespace

ColocationIndex::ColocationIndex(Records records)
{
    for (OpId id = 0; id < std::ssize(records); ++id) {
        for (const std::string& name : anchorsOf(records, id)) {
            m_buckets.growTo(records.size() / opsPerBucket + 1);
            m_buckets.edit(bucketOf(name)).push_back(id);
        }
    }
}

std::size_t ColocationIndex::bucketOf(std::string_view name) const
{
    return std::hash<std::string_view>()(name) % m_buckets.size();
}

std::vector<OpId> ColocationIndex::find(Records records, std::span<const std::string> names) const
{
    if (m_buckets.empty())
        return {};
    std::vector<std::size_t> buckets(names.size());
    std::ranges::transform(names, buckets.begin(), [this](const std::string& name) { return bucketOf(name); });
    sortDistinct(buckets);
    std::vector<OpId> ops;
    for (const std::size_t bucket : buckets)
        ops.insert(ops.end(), m_buckets[bucket].begin(), m_buckets[bucket].end());
    sortDistinct(ops);
    const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
    std::erase_if(ops, [&](OpId id) {
        return std::ranges::none_of(anchorsOf(records, id),
                                    [&](const std::string& name) { return wanted.contains(name); });
    });
    return ops;
}

std::vector<std::size_t> ColocationIndex::bucketsWith(Records records, std::span<const OpId> ops) const
{
    std::vector<std::size_t> buckets;
    if (ops.size() >= m_buckets.size()) {
        buckets.resize(m_buckets.size());
        std::iota(buckets.begin(), buckets.end(), 0);
        return buckets;
    }
    for (const OpId id : ops)
        for (const std::string& name : anchorsOf(records, id))
            buckets.push_back(bucketOf(name));
    sortDistinct(buckets);
    return buckets;
}

void ColocationIndex::update(Records before, Records after, const OpSet& changed)
{
    if (changed.empty())
        return;
    if (after.size() >= 2 * opsPerBucket * m_buckets.size()) {
        *this = ColocationIndex(after);
        return;
    }
    const std::vector<OpId> ids = changed.ids();
    for (const std::size_t bucket : bucketsWith(before, ids))
        std::erase_if(m_buckets.edit(bucket), [&](OpId id) { return changed.contains(id); });
    for (const OpId id : ids)
        for (const std::string& name : anchorsOf(after, id))
            m_buckets.edit(bucketOf(name)).push_back(id);
}
} // namespace graft
