#include "ui/widgets/short_names.h"

#include <numeric>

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

/// Laying a text out is slow, so the widths of its letters decide, unless it is a close call.
bool fitsWidth(const QString& text, const QFontMetrics& metrics, int width)
{
    constexpr double doubt = 0.06;
    const QFontMetricsF exact(metrics);
    double sum = 0;
    for (const QChar letter : text) {
        if (letter.unicode() > 0x7f && letter != u'…')
            return metrics.horizontalAdvance(text) <= width;
        sum += exact.horizontalAdvance(letter);
        if (sum > (1 + doubt) * width)
            return false;
    }
    return sum < (1 - doubt) * width || metrics.horizontalAdvance(text) <= width;
}

QString withGaps(const QStringList& parts, const std::vector<bool>& isKept)
{
    QString text;
    for (int at = 0; at < parts.size(); ++at)
        if (isKept[at])
            text += (at > 0 && !isKept[at - 1] ? QString("…") + parts[at - 1].back() : QString()) + parts[at];
    return text;
}
} // namespace

QString shortName(const QString& name, const QStringList& neighbours, const QFontMetrics& metrics, int width)
{
    constexpr int longestSplit = 400;
    if (fitsWidth(name, metrics, width))
        return name;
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
        if (!fitsWidth(shortest, metrics, width))
            continue;
        for (int at = parts.size() - 2; at >= 0; --at) {
            isKept[at] = true;
            const QString longer = withGaps(parts, isKept);
            if (!fitsWidth(longer, metrics, width))
                break;
            shortest = longer;
        }
        return shortest;
    }
    return metrics.elidedText(shortest, Qt::ElideMiddle, width);
}

QString shortName(const QModelIndex& index, const QFontMetrics& metrics, int width)
{
    QString name = index.data().toString();
    if (fitsWidth(name, metrics, width))
        return name;
    QStringList neighbours;
    for (const int step : {-1, 1})
        if (const QModelIndex other = index.siblingAtRow(index.row() + step); other.isValid())
            neighbours += other.data().toString();
    return shortName(name, neighbours, metrics, width);
}
} // namespace graft
