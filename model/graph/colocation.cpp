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

std::optional<Attrs> mapColocation(const Op& op, const std::function<std::string(const std::string&)>& newName)
{
    const tf::AttrValue* groups = op.attrs.find("_class");
    if (!groups)
        return std::nullopt;
    tf::AttrValue mapped;
    for (const std::string& group : groups->list().s()) {
        if (!group.starts_with(colocationPrefix))
            mapped.mutable_list()->add_s(group);
        else if (const std::string name = newName(group.substr(colocationPrefix.size())); !name.empty())
            mapped.mutable_list()->add_s(cat(colocationPrefix, name));
    }
    if (std::ranges::equal(mapped.list().s(), groups->list().s()))
        return std::nullopt;
    Attrs attrs = op.attrs;
    if (mapped.has_list())
        attrs.set("_class", std::move(mapped));
    else
        attrs.erase("_class");
    return attrs;
}
} // namespace graft
