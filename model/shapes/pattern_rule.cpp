#include "model/shapes/pattern_rule.h"

#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
/// Empty for `_`.
using PatternTerm = std::optional<std::vector<std::string>>;

bool namesRun(const std::string& item)
{
    return item[0] >= 'A' && item[0] <= 'Z';
}

bool namesDim(const std::string& item)
{
    return item[0] >= 'a' && item[0] <= 'z';
}

std::vector<PatternTerm> parsePatternTerms(std::string_view text)
{
    std::vector<PatternTerm> terms;
    for (const std::string& word : split(trimmed(text), ' ')) {
        if (word == "_")
            terms.emplace_back();
        else if (word == "[]")
            terms.emplace_back(std::in_place);
        else if (!word.empty())
            terms.emplace_back(split(std::string_view(word).substr(1, word.size() - 2), ','));
    }
    return terms;
}

/// What the letters of a pattern stand for at one op.
class PatternMatch {
public:
    explicit PatternMatch(const ShapeContext& context) : m_context(context) { m_dims.fill(unknownDim); }

    void bind(int slot, const std::vector<std::string>& items)
    {
        const Shape& shape = m_context.in(slot);
        if (!shape)
            return;
        const bool hasRun = std::ranges::any_of(items, namesRun);
        const std::int64_t runLength = std::ssize(*shape) - std::ssize(items) + 1;
        if (hasRun)
            m_context.atLeast(slot, items.size() - 1);
        else if (runLength != 1)
            m_context.ranked(slot, items.size());
        for (auto dim = shape->begin(); const std::string& item : items) {
            if (namesRun(item))
                m_runs[item[0] - 'A'] = sameShape(m_runs[item[0] - 'A'], Dims(dim, dim + runLength));
            else if (namesDim(item))
                m_dims[item[0] - 'a'] = sameDim(m_dims[item[0] - 'a'], *dim);
            else
                sameDim(*dim, parseNumber<std::int64_t>(item).value_or(unknownDim));
            dim += namesRun(item) ? runLength : 1;
        }
    }

    [[nodiscard]] Shape spell(const std::vector<std::string>& items) const
    {
        Dims dims;
        for (const std::string& item : items) {
            if (!namesRun(item) && item[0] != '#') {
                dims.push_back(spellDim(item));
                continue;
            }
            const Shape run = namesRun(item) ? m_runs[item[0] - 'A'] : m_context.asShape(item[1] - '0');
            if (!run)
                return std::nullopt;
            dims.insert(dims.end(), run->begin(), run->end());
        }
        return dims;
    }

private:
    [[nodiscard]] std::int64_t spellDim(const std::string& item) const
    {
        if (item[0] == '$')
            return m_context.size(item[1] - '0');
        if (item[0] == '@')
            return m_context.intAttr(std::string_view(item).substr(1));
        return namesDim(item) ? m_dims[item[0] - 'a'] : parseNumber<std::int64_t>(item).value_or(unknownDim);
    }

    const ShapeContext& m_context;
    std::array<std::int64_t, 26> m_dims{};
    std::array<Shape, 26> m_runs;
};
} // namespace

ShapeRule patternRule(std::string_view pattern)
{
    const std::size_t arrow = pattern.find("->");
    return [inputs = parsePatternTerms(pattern.substr(0, arrow)),
            outputs = parsePatternTerms(pattern.substr(arrow + 2))](ShapeContext& context) {
        PatternMatch match(context);
        for (int slot = 0; slot < std::ssize(inputs); ++slot)
            if (inputs[slot])
                match.bind(slot, *inputs[slot]);
        for (int port = 0; port < context.outputCount() && !outputs.empty(); ++port)
            if (const PatternTerm& term = outputs[std::min<std::size_t>(port, outputs.size() - 1)])
                context.set(port, match.spell(*term));
    };
}

ShapeRule runTimeRule(std::string_view pattern)
{
    return [rule = patternRule(pattern)](ShapeContext& context) {
        if (!context.isImport())
            rule(context);
    };
}
} // namespace graft
