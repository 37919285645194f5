#pragma once
#include "model/values/shape.h"

#include <memory>

namespace graft {
using AttrPtr = std::shared_ptr<const tf::AttrValue>;

/// An op's attrs, sorted by key. Values are shared and immutable, so a copy never copies weights.
class Attrs {
public:
    using Entry = std::pair<std::string, AttrPtr>;

    Attrs() = default;
    /// Points into the node and keeps it alive.
    explicit Attrs(const std::shared_ptr<const tf::NodeDef>& node);

    [[nodiscard]] const tf::AttrValue* find(std::string_view key) const;

    [[nodiscard]] bool contains(std::string_view key) const { return find(key) != nullptr; }

    void set(std::string_view key, AttrPtr value);
    void set(std::string_view key, tf::AttrValue value);
    void erase(std::string_view key);

    [[nodiscard]] auto begin() const { return m_entries.begin(); }

    [[nodiscard]] auto end() const { return m_entries.end(); }

    [[nodiscard]] std::size_t size() const { return m_entries.size(); }

    /// Whether both share all their values. Equal values held separately count as different.
    bool operator==(const Attrs&) const = default;

private:
    std::vector<Entry> m_entries;
};

[[nodiscard]] tf::AttrValue typeAttr(DType type);
[[nodiscard]] tf::AttrValue intAttr(std::int64_t number);

[[nodiscard]] tf::AttrValue stringAttr(std::string text);
[[nodiscard]] tf::AttrValue shapeAttr(const Shape& shape);

/// Bit for bit, in whatever order maps were filled.
[[nodiscard]] bool sameAttr(const tf::AttrValue& a, const tf::AttrValue& b);
/// One line, in the spelling that steps accept. Tensors are summarised.
[[nodiscard]] std::string attrText(const tf::AttrValue& value);
} // namespace graft
