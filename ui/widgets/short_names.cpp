#include "ui/widgets/short_names.h"

#include <QRegularExpression>

#include <numeric>

namespace graft {
namespace {
/// Each part keeps the separator after it.
QStringList partsOf(const QString& name, bool splitsWords)
{
    static const QRegularExpression afterScope("(?<=/)");
    static const QRegularExpression afterWord("(?<=[/_])(?!\\d)");
    return name.split(splitsWords ? afterWord : afterScope, Qt::SkipEmptyParts);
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
    if (metrics.horizontalAdvance(name) <= width)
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
        if (metrics.horizontalAdvance(shortest) > width)
            continue;
        for (int at = parts.size() - 2; at >= 0; --at) {
            isKept[at] = true;
            const QString longer = withGaps(parts, isKept);
            if (metrics.horizontalAdvance(longer) > width)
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
    if (metrics.horizontalAdvance(name) <= width)
        return name;
    QStringList neighbours;
    for (const int step : {-1, 1})
        if (const QModelIndex other = index.siblingAtRow(index.row() + step); other.isValid())
            neighbours += other.data().toString();
    return shortName(name, neighbours, metrics, width);
}
} // namespace graft
