#include "model/base/syntax.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <CLI/CLI.hpp>

#include <map>

namespace graft {
namespace {
bool isOption(const Parameter& parameter)
{
    return parameter.name.starts_with('-');
}

bool repeats(const Parameter& parameter)
{
    return parameter.arity == Arity::Any || parameter.arity == Arity::OneOrMore;
}

bool isRequired(const Parameter& parameter)
{
    return parameter.arity == Arity::One || parameter.arity == Arity::OneOrMore;
}

std::string firstName(const Parameter& parameter)
{
    return split(parameter.name, ',').front();
}

void declareOption(CLI::App& parser, const Parameter& parameter)
{
    if (parameter.arity == Arity::Flag) {
        parser.add_flag(parameter.name);
        return;
    }
    // Without extra arguments CLI11 leaves `[a,b]` in one piece.
    parser.add_option(parameter.name)
        ->expected(1)
        ->allow_extra_args(false)
        ->required(isRequired(parameter))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void takePositionals(const Syntax& syntax, const Words& words, std::vector<Arguments::Entry>& entries)
{
    auto word = words.begin();
    for (const Parameter& parameter : syntax.parameters) {
        if (isOption(parameter))
            continue;
        if (word == words.end() && isRequired(parameter))
            throw UsageError(parameter.name + " is required");
        for (bool takes = true; takes && word != words.end(); takes = repeats(parameter))
            entries.emplace_back(parameter.name, *word++);
    }
    if (word != words.end())
        throw UsageError(cat("unexpected word ", *word));
}

/// The words that no option took. After `--`, even those that look like options are positionals.
Words leftOver(const CLI::App& parser, const Syntax& syntax)
{
    Words words = parser.remaining();
    const auto mark = std::ranges::find(words, "--");
    const auto unknown =
        std::find_if(words.begin(), mark, [](const std::string& word) { return word.starts_with("--"); });
    if (unknown != mark) {
        std::vector<std::string_view> known(syntax.parameters.size());
        std::ranges::transform(syntax.parameters, known.begin(), &Parameter::name);
        throw UsageError(cat("unknown option ", *unknown, suggest(*unknown, known)));
    }
    if (mark != words.end())
        words.erase(mark);
    return words;
}
} // namespace

Arguments::Arguments(const Syntax& syntax, std::vector<Entry> entries) : m_entries(std::move(entries))
{
    std::ranges::transform(syntax.parameters, std::back_inserter(m_declared), firstName);
}

bool Arguments::declares(std::string_view name) const
{
    return std::ranges::find(m_declared, name) != m_declared.end();
}

void Arguments::requireDeclared(std::string_view name) const
{
    if (!declares(name))
        throw std::logic_error(cat("there is no parameter named ", name));
}

std::optional<std::string> Arguments::optional(std::string_view name) const
{
    requireDeclared(name);
    const auto found = std::ranges::find(m_entries, name, &Entry::first);
    return found == m_entries.end() ? std::nullopt : std::optional(found->second);
}

Words Arguments::all(std::string_view name) const
{
    requireDeclared(name);
    Words values;
    for (const auto& [key, value] : m_entries)
        if (key == name)
            values.push_back(value);
    return values;
}

std::vector<Arguments::Entry> Arguments::pairs(std::string_view name) const
{
    std::vector<Entry> result;
    for (const std::string& word : all(name)) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos || equals == 0)
            throw UsageError(cat("expected a pair like A=B, not ", word));
        result.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    }
    return result;
}

Arguments parseArguments(const Syntax& syntax, const Words& words)
{
    CLI::App parser;
    parser.set_help_flag();
    parser.allow_extras();
    for (const Parameter& parameter : syntax.parameters)
        if (isOption(parameter))
            declareOption(parser, parameter);
    try {
        parser.parse(Words(words.rbegin(), words.rend()));
    } catch (const CLI::Error& error) {
        throw UsageError(error.what());
    }

    std::map<const CLI::Option*, const Parameter*> declared;
    for (const Parameter& parameter : syntax.parameters)
        if (isOption(parameter))
            declared[parser.get_option(firstName(parameter))] = &parameter;
    std::vector<Arguments::Entry> entries;
    std::map<const CLI::Option*, std::size_t> taken;
    for (const CLI::Option* option : parser.parse_order()) {
        const Parameter& parameter = *declared.at(option);
        if (taken[option] > 0 && !repeats(parameter) && parameter.arity != Arity::Flag)
            throw UsageError(firstName(parameter) + " may be given only once");
        entries.emplace_back(firstName(parameter), option->results().at(taken[option]++));
    }
    takePositionals(syntax, leftOver(parser, syntax), entries);
    return {syntax, std::move(entries)};
}

std::string usageLine(const Syntax& syntax)
{
    std::string line = syntax.name;
    for (const Parameter& parameter : syntax.parameters) {
        const std::string form = cat(firstName(parameter), parameter.value.empty() ? "" : " ", parameter.value);
        line += cat(' ', isRequired(parameter) ? form : cat('[', form, ']'), repeats(parameter) ? "..." : "");
    }
    return line;
}

std::string helpText(const Syntax& syntax, std::string_view prefix)
{
    constexpr std::size_t helpColumn = 26;
    std::string text = cat("Usage: ", prefix, usageLine(syntax), "\n\n", syntax.summary, "\n\n");
    for (const Parameter& parameter : syntax.parameters) {
        std::string form = cat("  ", parameter.name, ' ', parameter.value, ' ');
        form.resize(std::max(form.size(), helpColumn), ' ');
        text += cat(form, parameter.help, '\n');
    }
    return cat(text, "\nExample:\n  ", prefix, syntax.example, '\n');
}
} // namespace graft
