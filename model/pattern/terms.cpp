#include "model/pattern/terms.h"

#include "model/base/text.h"
#include "model/graph/implied_attrs.h"

namespace graft {
Term boundTerm(std::size_t slot)
{
    return {.slot = static_cast<int>(slot)};
}

Term numberTerm(std::int64_t number)
{
    return {.kind = Term::Kind::Literal, .text = cat(number)};
}

Term listTerm(const Dims& numbers)
{
    return {.kind = Term::Kind::Literal, .text = cat('[', join(numbers, ","), ']')};
}

Term pairsTerm(const Dims& numbers)
{
    std::vector<std::string> rows;
    for (std::size_t at = 0; at + 1 < numbers.size(); at += 2)
        rows.push_back(listTerm({numbers[at], numbers[at + 1]}).text);
    return {.kind = Term::Kind::Literal, .text = cat('[', join(rows, ","), ']')};
}

Term opTerm(std::string type, std::vector<Term> inputs)
{
    return {.kind = Term::Kind::Op, .types = {std::move(type)}, .inputs = std::move(inputs)};
}

Term withAttr(Term op, std::string key, tf::AttrValue value)
{
    op.attrs.emplace_back(std::move(key), std::make_shared<const tf::AttrValue>(std::move(value)));
    return op;
}

Term runningSizeTerm(Term tensor, int axis, DType type)
{
    const Term shape = withAttr(opTerm("Shape", {std::move(tensor)}), "out_type", typeAttr(type));
    return opTerm("Sum", {opTerm("Slice", {shape, listTerm({axis}), listTerm({1})}), numberTerm(0)});
}

Term packTerm(std::vector<Term> sizes, DType type)
{
    return withAttr(opTerm("Pack", std::move(sizes)), "T", typeAttr(type));
}

Term termLike(const Op& op, std::vector<Term> inputs, std::string_view leftOut)
{
    Term term = opTerm(op.type, std::move(inputs));
    for (const auto& [key, value] : op.attrs)
        if (const tf::OpDef::AttrDef* declared = findAttrDef(*op.definition, key);
            declared && key != leftOut && !followsFromInputs(*op.definition, key))
            term.attrs.emplace_back(key, value);
    return term;
}
} // namespace graft
