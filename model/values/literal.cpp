#include "model/values/literal.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
namespace {
bool startsQuoted(std::string_view text)
{
    return text.starts_with('"') || text.starts_with('\'');
}

/// Takes a quoted word off the front of `rest`.
Literal::Word takeQuoted(std::string_view& rest)
{
    Literal::Word word{{}, true};
    for (std::size_t at = 1; at < rest.size(); ++at) {
        if (rest[at] == rest[0]) {
            rest.remove_prefix(at + 1);
            return word;
        }
        unsigned char byte = 0;
        const std::string_view escape = rest.substr(at, 4);
        if (escape.size() == 4 && escape.starts_with("\\x") &&
            std::from_chars(&escape[2], &escape[2] + 2, byte, 16).ptr == &escape[2] + 2) {
            word.text += static_cast<char>(byte);
            at += 3;
        } else if (escape.size() > 1 && escape[0] == '\\') {
            const char letter = rest[++at];
            word.text += letter == 'n' ? '\n' : letter == 't' ? '\t' : letter;
        } else {
            word.text += rest[at];
        }
    }
    throw UsageError(cat("the quote in ", rest, " is never closed"));
}

Literal::Word takeWord(std::string_view& rest)
{
    if (startsQuoted(rest))
        return takeQuoted(rest);
    const std::string_view word = rest.substr(0, rest.find_first_of(",[]"));
    rest.remove_prefix(word.size());
    return {std::string(trimmed(word))};
}
} // namespace

Literal parseLiteral(std::string_view text)
{
    std::string_view rest = trimmed(text);
    Literal literal;
    const auto malformed = [text](std::string_view cause) { return UsageError(cat(text, " is not a value: ", cause)); };
    if (!rest.starts_with('[')) {
        if (!startsQuoted(rest))
            return {{}, {{std::string(text)}}};
        literal.words.push_back(takeQuoted(rest));
    }
    Dims counts; // Items so far in each open list.
    std::optional<std::size_t> wordDepth;
    bool wantsComma = false;
    while (!(rest = trimmed(rest)).empty()) {
        const char next = rest.front();
        if (counts.empty() && (wantsComma || !literal.words.empty()))
            throw malformed("something follows its end");
        if (next == ']') {
            std::int64_t& size = literal.dims[counts.size() - 1];
            if (size != unknownDim && size != counts.back())
                throw malformed("its rows differ in length");
            size = counts.back();
            counts.pop_back();
        } else if ((next == ',') != wantsComma) {
            throw malformed("a comma is missing or out of place");
        } else if (next == '[') {
            if (!counts.empty())
                ++counts.back();
            counts.push_back(0);
            literal.dims.resize(std::max(literal.dims.size(), counts.size()), unknownDim);
        } else if (next != ',') {
            ++counts.back();
            wordDepth = std::min(wordDepth.value_or(counts.size()), counts.size());
            literal.words.push_back(takeWord(rest));
            wantsComma = true;
            continue;
        }
        wantsComma = next == ']';
        rest.remove_prefix(1);
    }
    if (!counts.empty())
        throw malformed("a ] is missing");
    if (wordDepth && *wordDepth != literal.dims.size())
        throw malformed("it mixes lists and single values");
    return literal;
}
} // namespace graft
