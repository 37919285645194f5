#pragma once
#include "model/shapes/shape_context.h"

#include <functional>
#include <unordered_map>

namespace graft {
/// Sets what it can of an op's outputs, and leaves the rest unknown. Throws Mismatch if the inputs cannot fit.
using ShapeRule = std::function<void(ShapeContext&)>;

class RuleTable {
public:
    /// `types` are separated by spaces, and must outlive the table.
    void add(std::string_view types, const ShapeRule& rule);
    /// A rule in the notation of patternRule.
    void add(std::string_view types, std::string_view pattern);
    /// Runs `check` ahead of whatever rule the types have by now.
    void prepend(std::string_view types, const ShapeRule& check);

    /// Null for a type without a rule.
    [[nodiscard]] const ShapeRule* find(std::string_view type) const;
    [[nodiscard]] std::vector<std::string_view> types() const;

private:
    std::unordered_map<std::string_view, ShapeRule> m_rules;
};

} // namespace graft
