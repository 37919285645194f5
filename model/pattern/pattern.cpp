#include "model/pattern/pattern.h"

#include "model/base/text.h"
#include "model/base/words.h"
#include "model/ops/attr_parsing.h"
#include "model/ops/op_table.h"
#include "model/values/tensor_text.h"

#include <unordered_map>

// term = product {("+" | "-") product}
// product = factor {("*" | "/") factor}
// factor = "-" factor | atom ["**" factor]
// atom = [NAME "@"] (LITERAL | NAME | "(" term ")" | TYPE {"|" TYPE} "(" [argument {"," argument}] ")" [":" PORT])
// argument = term | KEY "=" VALUE

namespace graft {
namespace {
bool isWordLetter(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

int heightOf(const Term& term)
{
    int below = 0;
    for (const Term& input : term.inputs)
        below = std::max(below, heightOf(input));
    return below + 1;
}

std::string declaredAttrType(const std::vector<std::string>& types, const std::string& key)
{
    for (const std::string& type : types)
        if (const OpDefPtr definition = builtinOps().find(type); definition && findAttrDef(*definition, key))
            return findAttrDef(*definition, key)->type();
    return {};
}

class PatternParser {
public:
    PatternParser(std::string_view text, std::string_view what, const FormFinder& findForm)
        : m_text(text)
        , m_what(what)
        , m_findForm(findForm)
    {
    }

    Pattern parse(const std::vector<std::string>& names)
    {
        for (const std::string& name : names)
            slotOf(name);
        Term root = term(1);
        if (peek() != endOfText)
            fail(m_at, "it should end here");
        return {std::move(root), std::move(m_names)};
    }

private:
    static constexpr int endOfText = -1;

    [[noreturn]] void fail(std::size_t at, const std::string& problem) const
    {
        constexpr qsizetype mostShown = 24;
        const QString before = toQt(m_text.substr(0, at));
        const std::string after =
            cat(", after \"", before.size() > mostShown ? "..." : "", before.right(mostShown).toStdString(), '"');
        const int column = static_cast<int>(before.size()) + 1;
        throw PatternError(column, cat("column ", column, " of the ", m_what, at > 0 ? after : "", ": ", problem));
    }

    /// Moves past spaces.
    int peek()
    {
        while (m_at < m_text.size() && std::isspace(static_cast<unsigned char>(m_text[m_at])))
            ++m_at;
        return m_at < m_text.size() ? static_cast<unsigned char>(m_text[m_at]) : endOfText;
    }

    bool take(char letter)
    {
        const bool isNext = peek() == letter;
        m_at += isNext ? 1 : 0;
        return isNext;
    }

    std::string word(const char* expected)
    {
        peek();
        const std::size_t start = m_at;
        while (m_at < m_text.size() && isWordLetter(m_text[m_at]))
            ++m_at;
        if (m_at == start)
            fail(start, cat("expected ", expected));
        return std::string(m_text.substr(start, m_at - start));
    }

    /// A word and this mark after it, if they come next.
    std::optional<std::string> wordBefore(char mark)
    {
        if (peek() == endOfText || !isWordLetter(m_text[m_at]))
            return std::nullopt;
        const std::size_t start = m_at;
        std::string found = word("");
        if (take(mark))
            return found;
        m_at = start;
        return std::nullopt;
    }

    /// Up to the comma or the parenthesis that no bracket or quote encloses. An operand also ends at an operator.
    std::string_view value(bool isOperand = false)
    {
        peek();
        const std::size_t start = m_at;
        int depth = 0;
        char quote = 0;
        for (; m_at < m_text.size(); ++m_at) {
            const char letter = m_text[m_at];
            if (quote != 0 && letter == '\\' && m_at + 1 < m_text.size())
                ++m_at;
            else if (quote != 0)
                quote = letter == quote ? '\0' : quote;
            else if (letter == '"' || letter == '\'')
                quote = letter;
            else if (letter == '[' || letter == '{')
                ++depth;
            else if (letter == ']' || letter == '}')
                --depth;
            else if (letter == ')' || (depth <= 0 && (letter == ',' || (isOperand && isOperatorAt(m_at)))))
                break;
        }
        if (depth != 0 || quote != 0 || m_at == start)
            fail(start, m_at == start ? "expected a value" : "the brackets or quotes of this value do not match");
        return trimmed(m_text.substr(start, m_at - start));
    }

    /// The sign of an exponent, as in 1e-7, is none.
    [[nodiscard]] bool isOperatorAt(std::size_t at) const
    {
        const bool isSign = m_text[at] == '+' || m_text[at] == '-';
        return isSign ? at == 0 || std::tolower(static_cast<unsigned char>(m_text[at - 1])) != 'e'
                      : m_text[at] == '*' || m_text[at] == '/';
    }

    int slotOf(const std::string& name)
    {
        const int next = static_cast<int>(m_names.size());
        const int slot = name == "_" ? next : m_slots.try_emplace(name, next).first->second;
        if (slot == next)
            m_names.push_back(name);
        return slot;
    }

    Term literal()
    {
        const std::size_t start = m_at;
        Term made{.kind = Term::Kind::Literal, .text = std::string(value(true))};
        try {
            std::ignore = exactValueOf(made);
        } catch (const Error&) {
            fail(start, "expected a number, true, false, a quoted string, or a list of one of these");
        }
        return made;
    }

    void argument(Term& call, int depth)
    {
        const std::optional<std::string> key = wordBefore('=');
        if (!key) {
            call.inputs.push_back(term(depth + 1));
            return;
        }
        const std::size_t start = m_at;
        const std::string_view text = value();
        try {
            call.attrs.emplace_back(
                *key, std::make_shared<const tf::AttrValue>(parseAttr(text, declaredAttrType(call.types, *key))));
        } catch (const Error& error) {
            fail(start, error.what());
        }
    }

    [[nodiscard]] bool isExpression() const { return m_what == "expression"; }

    /// For `load` and `tensor`, which take one quoted name.
    Term outsideOf(const Term& call, std::size_t start) const
    {
        const tf::TensorProto name = call.inputs.size() == 1 && call.inputs[0].kind == Term::Kind::Literal
                                         ? exactValueOf(call.inputs[0])
                                         : tf::TensorProto();
        if (name.string_val_size() != 1 || !call.attrs.empty() || call.port != 0)
            fail(start, cat(call.types[0], " takes one name in quotes"));
        return {.kind = call.types[0] == "load" ? Term::Kind::File : Term::Kind::Named, .text = name.string_val(0)};
    }

    void resolveForm(Term& call, std::size_t start) const
    {
        for (const std::string& name : call.types) {
            const Form* form = m_findForm(name);
            if (!form && name != "constant" && name != "weight")
                continue;
            const int count = form ? form->parameterCount : 1;
            if (call.types.size() > 1 || std::ssize(call.inputs) != count || !call.attrs.empty() || call.port != 0)
                fail(start, cat(name, " takes ", counted(count, "tensor"), ", and no attr, port or \"|\""));
            call.kind = form ? Term::Kind::Form : name == "constant" ? Term::Kind::Constant : Term::Kind::Weight;
            call.form = form;
        }
    }

    Term nameOrCall(int depth)
    {
        const std::size_t start = m_at;
        Term call{.kind = Term::Kind::Op, .types = {word("a name, a value or an op")}};
        if (peek() != '(' && peek() != '|')
            return {.slot = slotOf(call.types[0])};
        while (take('|'))
            call.types.push_back(word("an op type"));
        if (!take('('))
            fail(m_at, R"(expected "(")");
        for (bool isFirst = true; !take(')'); isFirst = false) {
            if (!isFirst && !take(','))
                fail(m_at, R"text(expected "," or ")")text");
            argument(call, depth);
        }
        if (take(':')) {
            const std::size_t digits = m_at;
            const std::optional<int> port = parseNumber<int>(word("the number of a port"));
            if (!port)
                fail(digits, "expected the number of a port");
            call.port = *port;
        }
        if (isExpression() && (call.types == Words{"load"} || call.types == Words{"tensor"}))
            return outsideOf(call, start);
        resolveForm(call, start);
        return call;
    }

    void requireShallow(int depth, std::size_t start) const
    {
        if (depth > maxPatternDepth)
            fail(start, cat("it nests more than ", maxPatternDepth, " deep"));
    }

    Term atom(int depth)
    {
        const std::optional<std::string> label = wordBefore('@');
        peek();
        const std::size_t start = m_at;
        const bool isEnclosed = take('(');
        Term made = isEnclosed                               ? term(depth + 1)
                    : startsLikeLiteral(m_text.substr(m_at)) ? literal()
                                                             : nameOrCall(depth);
        if (isEnclosed && !take(')'))
            fail(m_at, R"text(expected ")")text");
        made.column = static_cast<int>(start) + 1;
        if (label && made.kind == Term::Kind::Any)
            fail(start, R"(expected an op or a value after "@")");
        if (label)
            made.slot = slotOf(*label);
        return made;
    }

    /// A pattern takes any of the types, and an expression builds the first.
    Term operation(Words types, Term first, std::optional<Term> second, int depth) const
    {
        types.resize(isExpression() ? 1 : types.size());
        Term made{.kind = Term::Kind::Op, .types = std::move(types), .column = first.column, .isArithmetic = true};
        made.inputs.push_back(std::move(first));
        if (second)
            made.inputs.push_back(std::move(*second));
        requireShallow(depth - 1 + heightOf(made), m_at);
        return made;
    }

    Term factor(int depth)
    {
        peek();
        requireShallow(depth, m_at);
        if (take('-')) {
            Term operand = factor(depth + 1);
            const bool isNumber =
                operand.kind == Term::Kind::Literal && operand.slot < 0 && parseNumber<double>(operand.text);
            if (!isNumber)
                return operation({"Neg"}, std::move(operand), {}, depth);
            operand.text = operand.text.starts_with('-') ? operand.text.substr(1) : '-' + operand.text;
            return operand;
        }
        Term base = atom(depth);
        if (peek() != '*' || !m_text.substr(m_at).starts_with("**"))
            return base;
        m_at += 2;
        return operation({"Pow"}, std::move(base), factor(depth + 1), depth);
    }

    Term product(int depth)
    {
        Term made = factor(depth);
        while (peek() == '*' || peek() == '/') {
            Words types = m_text[m_at++] == '*' ? Words{"Mul"} : Words{"RealDiv", "Div"};
            made = operation(std::move(types), std::move(made), factor(depth), depth);
        }
        return made;
    }

    Term term(int depth)
    {
        Term made = product(depth);
        while (peek() == '+' || peek() == '-') {
            Words types = m_text[m_at++] == '+' ? Words{"AddV2", "Add"} : Words{"Sub"};
            made = operation(std::move(types), std::move(made), product(depth), depth);
        }
        return made;
    }

    std::string_view m_text;
    std::string_view m_what;
    const FormFinder& m_findForm;
    std::size_t m_at = 0;
    std::vector<std::string> m_names;
    std::unordered_map<std::string, int> m_slots;
};
} // namespace

Pattern parsePattern(std::string_view text, std::string_view what, const std::vector<std::string>& names,
                     const FormFinder& findForm)
{
    return PatternParser(text, what, findForm).parse(names);
}

bool startsLikeLiteral(std::string_view text)
{
    const std::string_view first(text.begin(), std::ranges::find_if_not(text, isWordLetter));
    return first == "true" || first == "false" || first == "nan" || first == "inf" ||
           (!text.empty() && std::string_view("0123456789-.[\"'").find(text[0]) != std::string_view::npos);
}

tf::TensorProto exactValueOf(const Term& literal)
{
    const auto holds = [&](const char* part) { return literal.text.find(part) != std::string::npos; };
    return parseTensor(literal.text, holds("\"") || holds("'")         ? tf::DT_STRING
                                     : holds("true") || holds("false") ? tf::DT_BOOL
                                                                       : tf::DT_COMPLEX128);
}

std::vector<const Term*> termsOf(const Term& root)
{
    std::vector<const Term*> terms{&root};
    for (std::size_t next = 0; next < terms.size(); ++next)
        for (const Term& input : terms[next]->inputs)
            terms.push_back(&input);
    return terms;
}
} // namespace graft
