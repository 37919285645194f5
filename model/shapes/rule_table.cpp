#include "model/shapes/rule_table.h"

#include "model/shapes/pattern_rule.h"

namespace graft {
void RuleTable::add(std::string_view types, const ShapeRule& rule)
{
    while (!types.empty()) {
        const std::string_view type = types.substr(0, types.find(' '));
        if (!m_rules.emplace(type, rule).second)
            throw std::logic_error("two shape rules for " + std::string(type));
        types.remove_prefix(std::min(type.size() + 1, types.size()));
    }
}

void RuleTable::add(std::string_view types, std::string_view pattern)
{
    add(types, patternRule(pattern));
}

const ShapeRule* RuleTable::find(std::string_view type) const
{
    const auto found = m_rules.find(type);
    return found == m_rules.end() ? nullptr : &found->second;
}

std::vector<std::string_view> RuleTable::types() const
{
    std::vector<std::string_view> names;
    names.reserve(m_rules.size());
    for (const auto& [type, rule] : m_rules)
        names.push_back(type);
    return names;
}

} // namespace graft
