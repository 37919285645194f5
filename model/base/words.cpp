#include "model/base/words.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <utility>

namespace graft {
namespace {
std::string quotedWord(const std::string& word)
{
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@+";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos)
        return word;
    return cat('\'', join(split(word, '\''), "'\\''"), '\'');
}
} // namespace

Words splitWords(std::string_view line)
{
    Words words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
            inWord = false;
            continue;
        }
        if (!inWord && letter == '#')
            break;
        if (!std::exchange(inWord, true))
            words.emplace_back();
        const char next = at + 1 < line.size() ? line[at + 1] : '\0';
        const bool escapes =
            quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(next) != std::string_view::npos);
        if (letter == '\\' && escapes && next != 0)
            words.back() += line[++at];
        else if (quote != 0 && letter == quote)
            quote = 0;
        else if (quote == 0 && (letter == '\'' || letter == '"'))
            quote = letter;
        else
            words.back() += letter;
    }
    if (quote != 0)
        throw UsageError(cat("a ", quote, " quote is never closed"));
    return words;
}

std::string joinWords(const Words& words)
{
    return join(words, " ", quotedWord);
}
} // namespace graft
