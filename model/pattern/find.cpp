#include "model/pattern/find.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/pattern/forms.h"

namespace graft {
namespace {
void dropPartsOfLongerMatches(std::vector<Match>& matches)
{
    std::set<std::pair<OpId, std::vector<Tensor>>> parts;
    for (const Match& match : matches)
        for (const OpId id : match.ops)
            if (id != match.result.op)
                parts.emplace(id, match.bindings);
    std::erase_if(matches, [&](const Match& match) { return parts.contains({match.result.op, match.bindings}); });
}

std::vector<Match> matchesIn(const Model& model, const std::string& function, const Pattern& pattern,
                             const Progress& progress)
{
    GraphSubject subject(model, function);
    Matcher matcher(pattern, subject);
    std::vector<Match> matches;
    for (const OpId id : model.graph(function).nodes()) {
        progress.throwIfCancelled();
        if (std::optional<Match> match = matcher.matchAt(id))
            matches.push_back(std::move(*match));
    }
    if (pattern.root.form)
        dropPartsOfLongerMatches(matches);
    return matches;
}

std::string doubtAboutOp(const Term& term, const tf::OpDef& definition)
{
    if (std::ranges::none_of(definition.input_arg(), isList) && definition.input_arg_size() != std::ssize(term.inputs))
        return cat(definition.name(), " has ", counted(definition.input_arg_size(), "input"), ", not ",
                   term.inputs.size());
    for (const auto& [key, value] : term.attrs)
        if (!key.starts_with('_') && !findAttrDef(definition, key))
            return cat(definition.name(), " has no attr ", key);
    return {};
}
} // namespace

std::vector<MatchesInGraph> findMatches(const Model& model, const Pattern& pattern, const std::string& start,
                                        const Progress& progress)
{
    std::vector<std::string> functions{start};
    if (!model.library.functions().empty())
        std::ranges::copy_if(functionsReachedFrom(model, {start}), std::back_inserter(functions),
                             [&](const std::string& name) { return name != start; });
    std::vector<MatchesInGraph> found;
    for (const std::string& function : functions)
        if (std::vector<Match> matches = matchesIn(model, function, pattern, progress); !matches.empty())
            found.push_back({function, std::move(matches)});
    return found;
}

std::string doubtAbout(const Model& model, const Pattern& pattern)
{
    for (const Term* term : termsOf(pattern.root)) {
        for (const std::string& type :
             term->kind == Term::Kind::Op ? std::span(term->types) : std::span<const std::string>()) {
            const OpDefPtr definition = model.definition(type);
            if (!definition)
                return cat("Graft knows no op type or named form ", type, suggestType(type));
            if (std::string doubt = doubtAboutOp(*term, *definition); !doubt.empty())
                return doubt;
        }
    }
    return {};
}

std::string matchCount(std::int64_t count)
{
    return cat(withCommas(count), count == 1 ? " match" : " matches");
}

std::string suggestType(std::string_view type)
{
    std::vector<std::string_view> known;
    for (const tf::OpDef& definition : builtinOps().list().op())
        known.emplace_back(definition.name());
    for (const Form* form : namedForms())
        known.emplace_back(form->name);
    return suggest(type, known);
}
} // namespace graft
