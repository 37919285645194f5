#include "model/shapes/rule_table.h"

#include "model/shapes/pattern_rule.h"

namespace graft {
namespace {
std::string_view takeType(std::string_view& types)
{
    const std::string_view type = types.substr(0, types.find(' '));
    types.remove_prefix(std::min(type.size() + 1, types.size()));
    return type;
}
} // namespace

void RuleTable::add(std::string_view types, const ShapeRule& rule)
{
    while (!types.empty())
        if (const std::string_view type = takeType(types); !m_rules.emplace(type, rule).second)
            throw std::logic_error("two shape rules for " + std::string(type));
}

void RuleTable::prepend(std::string_view types, const ShapeRule& check)
{
    while (!types.empty()) {
        ShapeRule& rule = m_rules[takeType(types)];
        rule = !rule ? check : [check, rest = rule](ShapeContext& context) {
            check(context);
            rest(context);
        };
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
