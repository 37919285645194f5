#include "ui/widgets/short_names.h"

#include <array>

namespace graft {
namespace {
/// Each part keeps the separator after it.
QStringList partsOf(const QString& name, bool splitsWords)
{
    QStringList parts;
    for (qsizetype start = 0, end = 1; start < name.size(); ++end) {
        const QChar last = name[end - 1];
        if (end == name.size() || (splitsWords ? (last == '/' || last == '_') && !name[end].isDigit() : last == '/')) {
            parts += name.sliced(start, end - start);
            start = end;
        }
    }
    return parts;
}

/// A width, in a font. Laying a text out is slow, so the widths of its letters decide, unless it is a close call.
class TextRoom {
public:
    TextRoom(const QFontMetrics& metrics, int width) : m_metrics(metrics), m_exact(metrics), m_width(width) {}

    bool holds(const QString& text)
    {
        constexpr double doubt = 0.06;
        double sum = 0;
        for (const QChar letter : text) {
            if (letter.unicode() >= m_advances.size() && letter != u'…')
                return m_metrics.horizontalAdvance(text) <= m_width;
            sum += advanceOf(letter);
            if (sum > (1 + doubt) * m_width)
                return false;
        }
        return sum < (1 - doubt) * m_width || m_metrics.horizontalAdvance(text) <= m_width;
    }

    [[nodiscard]] QString elided(const QString& text) const
    {
        return m_metrics.elidedText(text, Qt::ElideMiddle, m_width);
    }

private:
    double advanceOf(QChar letter)
    {
        if (letter.unicode() >= m_advances.size())
            return m_exact.horizontalAdvance(letter);
        double& advance = m_advances[letter.unicode()];
        if (advance == 0)
            advance = m_exact.horizontalAdvance(letter);
        return advance;
    }

    QFontMetrics m_metrics;
    QFontMetricsF m_exact;
    int m_width;
    /// Of the ASCII letters. 0 until it is asked for.
    std::array<double, 128> m_advances{};
};

QString withGaps(const QStringList& parts, const std::vector<bool>& isKept)
{
    QString text;
    for (int at = 0; at < parts.size(); ++at)
        if (isKept[at])
            text += (at > 0 && !isKept[at - 1] ? QString("…") + parts[at - 1].back() : QString()) + parts[at];
    return text;
}

QString shortened(const QString& name, const QStringList& neighbours, TextRoom& room)
{
    constexpr int longestSplit = 400;
    QString shortest = name;
    for (const bool splitsWords : {false, true}) {
        if (name.size() > longestSplit || name.contains(' '))
            break;
        const QStringList parts = partsOf(name, splitsWords);
        std::vector<bool> isKept(parts.size());
        isKept.back() = true;
        for (const QString& neighbour : neighbours)
            if (const auto differing = std::ranges::mismatch(parts, partsOf(neighbour, splitsWords)).in1;
                differing != parts.end())
                isKept[differing - parts.begin()] = true;
        shortest = withGaps(parts, isKept);
        if (!room.holds(shortest))
            continue;
        for (int at = parts.size() - 2; at >= 0; --at) {
            isKept[at] = true;
            const QString longer = withGaps(parts, isKept);
            if (!room.holds(longer))
                break;
            shortest = longer;
        }
        return shortest;
    }
    return room.elided(shortest);
}
} // namespace

QString shortName(const QString& name, const QStringList& neighbours, const QFontMetrics& metrics, int width)
{
    TextRoom room(metrics, width);
    return room.holds(name) ? name : shortened(name, neighbours, room);
}

QString shortName(const QModelIndex& index, const QFontMetrics& metrics, int width)
{
    TextRoom room(metrics, width);
    QString name = index.data().toString();
    if (room.holds(name))
        return name;
    QStringList neighbours;
    for (const int step : {-1, 1})
        if (const QModelIndex other = index.siblingAtRow(index.row() + step); other.isValid())
            neighbours += other.data().toString();
    return shortened(name, neighbours, room);
}
} // namespace graft
