#include "model/ops/attrs.h"

#include "model/base/text.h"
#include "model/values/tensor_text.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <map>

namespace graft {
namespace {
std::string funcText(const tf::NameAttrList& function)
{
    if (function.attr().empty())
        return function.name();
    std::map<std::string, std::string> sorted;
    for (const auto& [key, value] : function.attr())
        sorted[key] = attrText(value);
    return cat(function.name(), '{',
               join(sorted, ",", [](const auto& entry) { return cat(entry.first, '=', entry.second); }), '}');
}

std::string listText(const tf::AttrValue::ListValue& list)
{
    std::vector<std::string> items;
    for (const std::string& text : list.s())
        items.push_back(quotedString(text));
    for (const std::int64_t number : list.i())
        items.push_back(cat(number));
    for (const float number : list.f())
        items.push_back(cat(number));
    for (const bool value : list.b())
        items.emplace_back(value ? "true" : "false");
    for (const int type : list.type())
        items.push_back(dtypeName(static_cast<DType>(type)));
    for (const auto& shape : list.shape())
        items.push_back(shapeText(shapeFromProto(shape)));
    for (const auto& tensor : list.tensor())
        items.push_back(tensorSummary(tensor));
    for (const auto& function : list.func())
        items.push_back(funcText(function));
    return cat('[', join(items, ","), ']');
}
} // namespace

Attrs::Attrs(const std::shared_ptr<const tf::NodeDef>& node)
{
    m_entries.reserve(node->attr_size());
    for (const auto& [key, value] : node->attr())
        m_entries.emplace_back(key, AttrPtr(node, &value));
    std::ranges::sort(m_entries, {}, &Entry::first);
}

const tf::AttrValue* Attrs::find(std::string_view key) const
{
    const auto found = std::ranges::find(m_entries, key, &Entry::first);
    return found == m_entries.end() ? nullptr : found->second.get();
}

void Attrs::set(std::string_view key, AttrPtr value)
{
    const auto at = std::ranges::lower_bound(m_entries, key, std::less<>(), &Entry::first);
    if (at != m_entries.end() && at->first == key)
        at->second = std::move(value);
    else
        m_entries.emplace(at, key, std::move(value));
}

void Attrs::set(std::string_view key, tf::AttrValue value)
{
    set(key, std::make_shared<const tf::AttrValue>(std::move(value)));
}

void Attrs::erase(std::string_view key)
{
    std::erase_if(m_entries, [key](const Entry& entry) { return entry.first == key; });
}

tf::AttrValue typeAttr(DType type)
{
    tf::AttrValue attr;
    attr.set_type(type);
    return attr;
}

tf::AttrValue intAttr(std::int64_t number)
{
    tf::AttrValue attr;
    attr.set_i(number);
    return attr;
}

tf::AttrValue stringAttr(std::string text)
{
    tf::AttrValue attr;
    attr.set_s(std::move(text));
    return attr;
}

tf::AttrValue shapeAttr(const Shape& shape)
{
    tf::AttrValue attr;
    *attr.mutable_shape() = shapeToProto(shape);
    return attr;
}

bool sameAttr(const tf::AttrValue& a, const tf::AttrValue& b)
{
    if (&a == &b)
        return true;
    if (a.value_case() != b.value_case())
        return false;
    switch (a.value_case()) {
    case tf::AttrValue::kS: return a.s() == b.s();
    case tf::AttrValue::kI: return a.i() == b.i();
    case tf::AttrValue::kB: return a.b() == b.b();
    case tf::AttrValue::kType: return a.type() == b.type();
    default: break;
    }
    // Only functions hold maps; everything else has one encoding, which also tells NaNs and zeros apart.
    if (a.has_func() || a.list().func_size() > 0)
        return google::protobuf::util::MessageDifferencer::Equals(a, b);
    return a.ByteSizeLong() == b.ByteSizeLong() && a.SerializeAsString() == b.SerializeAsString();
}

std::string attrText(const tf::AttrValue& value)
{
    switch (value.value_case()) {
    case tf::AttrValue::kS: return quotedString(value.s());
    case tf::AttrValue::kI: return cat(value.i());
    case tf::AttrValue::kF: return cat(value.f());
    case tf::AttrValue::kB: return value.b() ? "true" : "false";
    case tf::AttrValue::kType: return dtypeName(value.type());
    case tf::AttrValue::kShape: return shapeText(shapeFromProto(value.shape()));
    case tf::AttrValue::kTensor: return tensorSummary(value.tensor());
    case tf::AttrValue::kList: return listText(value.list());
    case tf::AttrValue::kFunc: return funcText(value.func());
    case tf::AttrValue::kPlaceholder: return '$' + value.placeholder();
    case tf::AttrValue::VALUE_NOT_SET: break;
    }
    return "<empty>";
}
} // namespace graft
