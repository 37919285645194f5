#include "model/shapes/input_ranks.h"

#include "model/base/text.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
struct RankRow {
    /// A term for each of the first arguments: `_` for any rank, `2`, `2+`, `0-1`, or `[2]` for a vector of two.
    std::string_view terms;
    std::string_view types;
};

struct RankLimits {
    std::size_t least = 0;
    std::size_t most = maxRank;
    std::int64_t length = unknownDim;
};

RankLimits parseRankTerm(const std::string& term)
{
    if (term == "_")
        return {};
    if (term[0] == '[')
        return {1, 1, term[1] - '0'};
    const auto rank = [](char digit) { return static_cast<std::size_t>(digit == '+' ? maxRank : digit - '0'); };
    return {rank(term.front()), rank(term.back())};
}

void checkRank(const ShapeContext& context, int slot, const RankLimits& limits)
{
    const Shape& shape = context.in(slot);
    if (limits.length >= 0)
        context.shaped(slot, Dims{limits.length});
    if (!shape || (shape->size() >= limits.least && shape->size() <= limits.most))
        return;
    if (limits.least == limits.most)
        context.ranked(slot, limits.least);
    context.atLeast(slot, limits.least);
    context.atMost(slot, limits.most);
}

void checkRanks(const ShapeContext& context, const std::vector<RankLimits>& arguments)
{
    const Op& op = context.op();
    if (!op.definition || op.definition->input_arg_size() < std::ssize(arguments))
        return;
    for (int at = 0, slot = 0; at < std::ssize(arguments); ++at) {
        const std::optional<int> count = argumentSize(op, op.definition->input_arg(at));
        if (!count)
            return;
        for (const int end = std::min(slot + *count, context.inputCount()); slot < end; ++slot)
            checkRank(context, slot, arguments[at]);
    }
}
} // namespace

void addInputRankChecks(RuleTable& table)
{
    for (const RankRow& row : std::initializer_list<RankRow>{
#include "model/shapes/input_ranks.inc"
         }) {
        std::vector<RankLimits> arguments;
        for (const std::string& term : split(row.terms, ' '))
            arguments.push_back(parseRankTerm(term));
        table.prepend(row.types, [arguments](ShapeContext& context) { checkRanks(context, arguments); });
    }
}
} // namespace graft
