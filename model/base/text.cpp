#include "model/base/text.h"

#include <QLocale>
#include <QStringDecoder>

#include <algorithm>
#include <numeric>

namespace graft {
namespace {
std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 0; i < b.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == b[i] ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({replaced, row[i] + 1, row[i + 1] + 1});
        }
    }
    return row.back();
}
} // namespace

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts(1);
    for (const char letter : text) {
        if (letter == separator)
            parts.emplace_back();
        else
            parts.back() += letter;
    }
    return parts;
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowerCase(std::string_view text)
{
    return QByteArrayView(text).toByteArray().toLower().toStdString();
}

std::string printable(std::string_view text)
{
    std::string shown;
    shown.reserve(text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        // UTF-8 has a second range of control characters, each after this byte.
        const bool isHighControl = text[at] == '\xc2' && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80;
        const auto byte = static_cast<unsigned char>(text[isHighControl ? ++at : at]);
        if (byte == '\n' || byte == '\t')
            shown += byte == '\n' ? "\\n" : "\\t";
        else if (isHighControl || byte < ' ' || byte == 0x7f)
            shown += QString::asprintf(isHighControl ? "\\u%04x" : "\\x%02x", byte).toStdString();
        else
            shown += text[at];
    }
    return shown;
}

std::string listSome(const std::vector<std::string>& items, std::size_t most)
{
    if (items.size() <= most)
        return join(items, ", ");
    return cat(join(std::vector(items.begin(), items.begin() + most), ", "), " and ", items.size() - most, " more");
}

std::string withArticle(std::string_view noun)
{
    const bool startsWithVowel = noun.find_first_of("AEIOUaeiou") == 0 && !noun.starts_with("Uni");
    return cat(startsWithVowel ? "an " : "a ", noun);
}

std::string withCommas(std::int64_t number)
{
    static const QLocale english(QLocale::English);
    return english.toString(static_cast<qlonglong>(number)).toStdString();
}

std::string counted(std::int64_t count, std::string_view noun)
{
    return cat(withCommas(count), ' ', noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view wanted, const std::vector<std::string_view>& candidates)
{
    // Comparing only the ends of long names bounds the cost of each comparison.
    const auto tail = [](std::string_view name) {
        return name.substr(name.size() - std::min<std::size_t>(name.size(), 48));
    };
    const std::size_t farthest = std::max<std::size_t>(2, tail(wanted).size() / 3);
    std::vector<std::pair<std::size_t, std::string_view>> near;
    for (const std::string_view candidate : candidates) {
        const std::size_t distance = editDistance(tail(wanted), tail(candidate));
        if (distance <= farthest)
            near.emplace_back(distance, candidate);
        else if (wanted.size() > 2 && candidate.find(wanted) != std::string_view::npos)
            near.emplace_back(farthest, candidate);
    }
    if (near.empty())
        return {};
    std::ranges::stable_sort(near, {}, [](const auto& entry) { return entry.first; });
    near.resize(std::min<std::size_t>(near.size(), 3));
    return cat(" (did you mean ", join(near, " or ", [](const auto& entry) { return entry.second; }), "?)");
}

std::string decodeText(std::string bytes)
{
    const auto announced = QStringConverter::encodingForData(bytes);
    return announced ? QString(QStringDecoder(*announced)(bytes)).toStdString() : std::move(bytes);
}
} // namespace graft
