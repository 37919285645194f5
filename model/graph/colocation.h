#pragma once
#include "model/graph/op.h"

#include <functional>
#include <unordered_map>

namespace graft {
/// The names in the op's `_class` attr, without their `loc:@`.
[[nodiscard]] std::vector<std::string> colocatedWith(const Op& op);

/// Gives the names in `_class` attrs new ones. Most such attrs are one of a few, so equal ones share their result.
class ColocationMap {
public:
    /// An empty result drops the name. It must always give the same result for a name.
    using NewName = std::function<std::string(const std::string&)>;

    explicit ColocationMap(NewName newName) : m_newName(std::move(newName)) {}

    [[nodiscard]] bool changes(const Op& op) { return mapped(op).has_value(); }

    void applyTo(Op& op);

private:
    /// Empty if the attr stays as it is, and null if nothing is left of it.
    using Result = std::optional<AttrPtr>;

    Result mapped(const Op& op);
    [[nodiscard]] Result mapGroups(const tf::AttrValue& groups) const;

    NewName m_newName;
    /// For attrs with a single entry, by that entry.
    std::unordered_map<std::string, Result> m_known;
};
} // namespace graft
