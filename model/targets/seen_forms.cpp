#include "model/targets/seen_forms.h"

#include "model/base/text.h"
#include "model/eval/packed_weights.h"
#include "model/graph/ports.h"
#include "model/pattern/terms.h"

namespace graft {
namespace {
/// Empty for a size or a text.
std::string wordOfAttr(const Op& op, const tf::OpDef::AttrDef& declared)
{
    const tf::AttrValue& value = op.attr(declared.name());
    if (declared.type() == "type")
        return dtypeName(baseType(value.type()));
    if (declared.type() == "bool")
        return value.b() ? "true" : "false";
    if (declared.type() == "string")
        return value.s();
    return !declared.has_default_value() ? "" : sameAttr(value, declared.default_value()) ? "default" : "other";
}

/// Each key of the form with a word that the line lacks, and that word.
std::vector<std::pair<std::string, std::string>> wordsNotIn(const FormWords& line, const FormWords& form)
{
    std::vector<std::pair<std::string, std::string>> lacking;
    for (const auto& [key, words] : form) {
        const auto allowed = line.find(key);
        for (const std::string& word : allowed == line.end() || allowed->second.empty() ? Words() : words)
            if (std::ranges::count(allowed->second, word) == 0)
                lacking.emplace_back(key, word);
    }
    return lacking;
}

/// The dtypes in which the op gives the same values for the type attr `key`, the best first.
std::vector<DType> standInsFor(TargetView& view, const Op& op, const std::string& key)
{
    const DType own = op.attr(key).type();
    if (own == tf::DT_HALF || own == tf::DT_BFLOAT16)
        return {tf::DT_FLOAT};
    // Small integers wrap around alike, when the result is cast back. A mean of them does not.
    if ((own == tf::DT_BOOL || elementSize(own) < 4) && elementKind(own) <= ElementKind::Unsigned && op.type != "Mean")
        return op.type.starts_with("Resize") ? std::vector{tf::DT_FLOAT} : std::vector{tf::DT_INT32};
    // Constant indices and results that are sizes may be narrower.
    const bool isIndex = findAttrDef(*op.definition, key)->allowed_values().list().type_size() <= 4 && key != "T";
    for (int slot = 0; slot < std::ssize(op.dataInputs()); ++slot) {
        const tf::OpDef::ArgDef* argument = inputPlace(op, slot).argument;
        const Array* value = view.subject.constant(op.inputs[slot]);
        if (!argument || (argument->type_attr() == key && (!value || exceedsInt32(value->toProto()))))
            return {};
    }
    return own == tf::DT_INT64 && isIndex ? std::vector{tf::DT_INT32} : std::vector<DType>();
}

Term castTerm(Term tensor, DType type)
{
    return withAttr(opTerm("Cast", {std::move(tensor)}), "DstT", typeAttr(type));
}

bool fitsItsDefinition(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const std::vector<int> ports = view.portsThatAreRead(id);
    return inputCount(op) == std::ssize(op.dataInputs()) && outputPlace(op, ports.empty() ? 0 : ports.back()).argument;
}

Cure betweenCasts(TargetView& view, OpId id, const std::map<std::string, DType>& dtypes)
{
    const Op& op = view.graph.op(id);
    std::vector<Term> inputs;
    for (int slot = 0; slot < std::ssize(op.dataInputs()); ++slot) {
        const auto changed = dtypes.find(inputPlace(op, slot).argument->type_attr());
        inputs.push_back(changed == dtypes.end() ? boundTerm(slot) : castTerm(boundTerm(slot), changed->second));
    }
    Term term = termLike(op, std::move(inputs));
    for (const auto& [key, dtype] : dtypes)
        term = withAttr(std::move(term), key, typeAttr(dtype));
    // One result at a time: the op is met again for each other that is read.
    const std::vector<int> ports = view.portsThatAreRead(id);
    const int port = term.port = ports.empty() ? 0 : ports[0];
    if (dtypes.contains(outputPlace(op, port).argument->type_attr()))
        term = castTerm(std::move(term), outputType(op, port));
    Cure cure = Cure::rewriting(view.graph, id, std::move(term));
    cure.match.result.port = port;
    const auto& [key, dtype] = *dtypes.begin();
    cure.achievement = cat("made ops compute in ", dtypeName(dtype), " in place of ", dtypeName(op.attr(key).type()));
    return cure;
}
} // namespace

FormWords formOf(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    FormWords form;
    if (!op.definition)
        return form;
    for (const tf::OpDef::AttrDef& declared : op.definition->attr())
        if (std::string word = wordOfAttr(op, declared); !word.empty())
            form[declared.name()] = {std::move(word)};
    int rank = view.graph.portCount(id) > 0 ? view.rankOf({id, 0}) : -1;
    bool knowsRank = rank >= 0;
    for (int slot = 0; const Tensor input : op.dataInputs()) {
        rank = std::max(rank, view.rankOf(input));
        knowsRank = knowsRank && view.rankOf(input) >= 0;
        if (const tf::OpDef::ArgDef* argument = inputPlace(op, slot++).argument;
            argument && !view.subject.isWeight(input))
            form["computed"].push_back(argument->name());
    }
    if (knowsRank)
        form["rank"] = {cat(rank)};
    if (op.definition->output_arg_size() > 1) {
        const std::vector<int> ports = view.portsThatAreRead(id);
        form["ports"] = {!ports.empty() && ports.back() > 0 ? "all" : "first"};
    }
    return form;
}

std::string unseenPart(const Op& op, const FormWords& form, std::span<const FormWords> lines)
{
    const auto distance = [&](const FormWords& line) { return wordsNotIn(line, form).size(); };
    Words parts;
    for (const auto& [key, word] : wordsNotIn(*std::ranges::min_element(lines, {}, distance), form))
        parts.push_back(key == "rank"       ? cat("the rank ", word)
                        : key == "ports"    ? "more than its first result read"
                        : key == "computed" ? cat("a computed ", word)
                                            : cat(key, '=', word == "other" ? attrText(op.attr(key)) : word));
    return parts.empty() ? "" : "has " + join(parts, " and ");
}

std::optional<Cure> inOtherDtypes(TargetView& view, OpId id, const FormWords& form, std::span<const FormWords> lines)
{
    const Op& op = view.graph.op(id);
    if (op.is({"Cast", "Bitcast", "RightShift"}) || !fitsItsDefinition(view, id) || !isPure(op) ||
        op.dataInputs().empty() || view.givesLaterOutput(id))
        return std::nullopt;
    for (const FormWords& line : lines) {
        std::map<std::string, DType> dtypes;
        const auto lacking = wordsNotIn(line, form);
        for (const auto& [key, word] : lacking)
            for (const DType other : op.attr(key).has_type() ? standInsFor(view, op, key) : std::vector<DType>())
                if (std::ranges::count(line.at(key), dtypeName(other)) > 0)
                    dtypes.try_emplace(key, other);
        if (dtypes.size() == lacking.size())
            return betweenCasts(view, id, dtypes);
    }
    return std::nullopt;
}
} // namespace graft
