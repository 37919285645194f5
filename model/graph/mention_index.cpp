#include "model/graph/mention_index.h"

#include "model/base/sort_distinct.h"

#include <unordered_set>

namespace graft {
namespace {
constexpr std::size_t itemsPerBucket = 8;
} // namespace

MentionIndex::MentionIndex(std::size_t count, const NamesOf& namesOf)
{
    for (int item = 0; item < static_cast<int>(count); ++item) {
        for (const std::string& name : namesOf(item)) {
            m_buckets.growTo(count / itemsPerBucket + 1);
            m_buckets.edit(bucketOf(name)).push_back(item);
        }
    }
}

std::size_t MentionIndex::bucketOf(std::string_view name) const
{
    return std::hash<std::string_view>()(name) % m_buckets.size();
}

std::vector<int> MentionIndex::find(std::span<const std::string> names, const NamesOf& namesOf) const
{
    if (m_buckets.empty())
        return {};
    std::vector<std::size_t> buckets(names.size());
    std::ranges::transform(names, buckets.begin(), [this](const std::string& name) { return bucketOf(name); });
    sortDistinct(buckets);
    std::vector<int> items;
    for (const std::size_t bucket : buckets)
        items.insert(items.end(), m_buckets[bucket].begin(), m_buckets[bucket].end());
    sortDistinct(items);
    const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
    std::erase_if(items, [&](int item) {
        return std::ranges::none_of(namesOf(item), [&](const std::string& name) { return wanted.contains(name); });
    });
    return items;
}

void MentionIndex::update(std::size_t count, const OpSet& changed, const NamesOf& before, const NamesOf& after)
{
    if (changed.empty())
        return;
    if (count >= 2 * itemsPerBucket * m_buckets.size()) {
        *this = MentionIndex(count, after);
        return;
    }
    std::vector<std::size_t> buckets;
    for (const int item : changed.ids())
        for (const std::string& name : before(item))
            buckets.push_back(bucketOf(name));
    sortDistinct(buckets);
    for (const std::size_t bucket : buckets)
        std::erase_if(m_buckets.edit(bucket), [&](int item) { return changed.contains(item); });
    for (const int item : changed.ids())
        for (const std::string& name : after(item))
            m_buckets.edit(bucketOf(name)).push_back(item);
}
} // namespace graft
