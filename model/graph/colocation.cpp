#include "model/graph/colocation.h"

#include "model/base/text.h"

namespace graft {
namespace {
constexpr std::string_view colocationPrefix = "loc:@";
}

std::vector<std::string> colocatedWith(const Op& op)
{
    std::vector<std::string> names;
    if (const tf::AttrValue* groups = op.attrs.find("_class"))
        for (const std::string& group : groups->list().s())
            if (group.starts_with(colocationPrefix))
                names.push_back(group.substr(colocationPrefix.size()));
    return names;
}

void ColocationMap::applyTo(Op& op)
{
    Result result = mapped(op);
    if (result && *result)
        op.attrs.set("_class", std::move(*result));
    else if (result)
        op.attrs.erase("_class");
}

ColocationMap::Result ColocationMap::mapped(const Op& op)
{
    const tf::AttrValue* groups = op.attrs.find("_class");
    if (!groups)
        return std::nullopt;
    if (groups->list().s_size() != 1)
        return mapGroups(*groups);
    const auto [known, isNew] = m_known.try_emplace(groups->list().s(0));
    if (isNew)
        known->second = mapGroups(*groups);
    return known->second;
}

ColocationMap::Result ColocationMap::mapGroups(const tf::AttrValue& groups) const
{
    auto result = std::make_shared<tf::AttrValue>();
    for (const std::string& group : groups.list().s()) {
        if (!group.starts_with(colocationPrefix))
            result->mutable_list()->add_s(group);
        else if (const std::string name = m_newName(group.substr(colocationPrefix.size())); !name.empty())
            result->mutable_list()->add_s(cat(colocationPrefix, name));
    }
    if (std::ranges::equal(result->list().s(), groups.list().s()))
        return std::nullopt;
    return result->has_list() ? std::move(result) : nullptr;
}
} // namespace graft
