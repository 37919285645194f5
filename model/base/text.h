#pragma once
#include <QString>

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {
/// The parts as one string. Numbers are written in their shortest exact form, whatever the locale.
template <typename... Parts>
[[nodiscard]] std::string cat(const Parts&... parts)
{
    std::string text;
    const auto append = [&text]<typename Part>(const Part& part) {
        if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
            std::array<char, 32> digits{};
            text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
        } else {
            text += part;
        }
    };
    (append(parts), ...);
    return text;
}

template <typename Items, typename Describe>
[[nodiscard]] std::string join(const Items& items, std::string_view separator, const Describe& describe)
{
    std::string text;
    std::string_view before;
    for (const auto& item : items) {
        text += cat(before, describe(item));
        before = separator;
    }
    return text;
}

template <typename Items>
[[nodiscard]] std::string join(const Items& items, std::string_view separator)
{
    return join(items, separator, [](const auto& item) { return cat(item); });
}

/// The number that the whole text spells, whatever the locale.
template <typename Number>
[[nodiscard]] std::optional<Number> parseNumber(std::string_view text)
{
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

[[nodiscard]] inline QString toQt(std::string_view utf8)
{
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string_view trimmed(std::string_view text);
/// Changes only ASCII letters.
[[nodiscard]] std::string lowerCase(std::string_view text);

/// With each control character spelt out, as `\n` or `\x1b`, so that it stays one line and cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// "a, b, c and 4 more".
[[nodiscard]] std::string listSome(const std::vector<std::string>& items, std::size_t most = 5);
/// "1 op", "12,345 ops".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);
/// "a Mul", "an Add".
[[nodiscard]] std::string withArticle(std::string_view noun);
/// "12,345".
[[nodiscard]] std::string withCommas(std::int64_t number);

/// " (did you mean a or b?)" with the candidates nearest to `wanted`, or nothing if none is near.
[[nodiscard]] std::string suggest(std::string_view wanted, const std::vector<std::string_view>& candidates);

/// UTF-8 without a byte order mark, from UTF-8 or from any encoding that such a mark announces.
[[nodiscard]] std::string decodeText(std::string bytes);
} // namespace graft
