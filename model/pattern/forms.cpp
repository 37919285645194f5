#include "model/pattern/forms.h"

#include "model/base/text.h"
#include "model/pattern/guards.h"

#include <QResource>

#include <deque>
#include <set>

namespace graft {
namespace {

template <typename Forms>
auto* formNamed(Forms& forms, std::string_view name)
{
    const auto found = std::ranges::find(forms, name, &Form::name);
    return found == forms.end() ? nullptr : &*found;
}

std::deque<Form> readForms()
{
    std::deque<Form> forms;
    for (const std::string& line : bundledLines("patterns/forms.txt")) {
        const std::size_t equals = line.find('=');
        const bool isWritten = line[equals - 1] == ':';
        const Pattern head = parsePattern(line.substr(0, equals - (isWritten ? 1 : 0)), "form", {},
                                          [](std::string_view) { return nullptr; });
        Pattern spelling = readGuarded(std::string_view(line).substr(equals + 1), [&](std::string_view text) {
            return parsePattern(text, "form", head.names,
                                [&](std::string_view name) { return formNamed(forms, name); });
        });
        Form* form = formNamed(forms, head.root.types.at(0));
        if (!form)
            form = &forms.emplace_back(Form{head.root.types[0], static_cast<int>(head.names.size())});
        if (isWritten)
            form->written = static_cast<int>(form->spellings.size());
        form->spellings.push_back(std::move(spelling));
    }
    return forms;
}

const std::deque<Form>& allForms()
{
    static const std::deque<Form> all = readForms();
    return all;
}

const Form* findNamedForm(std::string_view name)
{
    const auto found = std::ranges::find(namedForms(), name, &Form::name);
    return found == namedForms().end() ? nullptr : *found;
}

void requireBuildable(const Term& term, const std::vector<std::string>& names, std::set<int>& known)
{
    const auto fail = [&](const std::string& problem) {
        throw PatternError(term.column, cat("column ", term.column, " of the expression: ", problem));
    };
    if (term.kind == Term::Kind::Any && !known.contains(term.slot)) {
        const std::string usable = join(known, ", ", [&](int slot) { return names[slot]; });
        fail(cat(names[term.slot], " stands for no tensor (", usable.empty() ? "no name" : "only " + usable,
                 " can be used here)"));
    }
    if (term.kind == Term::Kind::Op ? term.types.size() > 1
                                    : !term.types.empty() && (!term.form || term.form->written < 0))
        fail(cat(join(term.types, "|"), " can be looked for, but not built"));
    for (const Term& input : term.inputs)
        requireBuildable(input, names, known);
    if (term.kind != Term::Kind::Any && term.slot >= 0 && !known.insert(term.slot).second)
        fail(cat("the name ", names[term.slot], " is taken"));
}
} // namespace

const std::vector<const Form*>& namedForms()
{
    static const std::vector<const Form*> named = [] {
        std::vector<const Form*> forms;
        for (const Form& form : allForms())
            if (!form.name.starts_with('_'))
                forms.push_back(&form);
        return forms;
    }();
    return named;
}

Pattern readPattern(std::string_view text)
{
    return parsePattern(text, "pattern", {}, findNamedForm);
}

Pattern readInnerPattern(std::string_view text)
{
    return parsePattern(text, "pattern", {}, [](std::string_view name) { return formNamed(allForms(), name); });
}

Pattern readExpression(std::string_view text, const std::vector<std::string>& names)
{
    Pattern expression = parsePattern(text, "expression", names, findNamedForm);
    std::set<int> known;
    for (int slot = 0; slot < std::ssize(names); ++slot)
        if (names[slot] != "_")
            known.insert(slot);
    requireBuildable(expression.root, expression.names, known);
    return expression;
}

std::vector<std::string> bundledLines(const std::string& file)
{
    std::vector<std::string> lines = split(QResource(toQt(":/" + file)).uncompressedData().toStdString(), '\n');
    std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with('#'); });
    return lines;
}
} // namespace graft
