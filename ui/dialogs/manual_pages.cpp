#include "ui/dialogs/manual_pages.h"

#include <QRegularExpression>
#include <QResource>

#include <algorithm>

namespace graft {
namespace {
QString manualPage(const QString& file)
{
    return QResource(":/docs/" + file).uncompressedData();
}

std::vector<ManualSection> readManual()
{
    QStringList files{"README.md"};
    for (const QRegularExpressionMatch& link :
         QRegularExpression(R"(\]\(([\w-]+\.md)\))").globalMatch(manualPage(files[0])))
        files += link.captured(1);
    files.removeDuplicates();

    std::vector<ManualSection> sections;
    for (const QString& file : files) {
        QString title;
        bool isInCode = false;
        for (const QString& line : manualPage(file).split('\n')) {
            isInCode = isInCode != line.startsWith("```");
            if (!isInCode && line.startsWith('#')) {
                const QString heading = line.section(' ', 1).remove('`');
                title = title.isEmpty() ? heading : title;
                sections.push_back({file, title, heading, {}});
            } else if (!title.isEmpty()) {
                sections.back().text += line + '\n';
            }
        }
    }
    return sections;
}
} // namespace

QString ManualSection::link() const
{
    return file + '#' + anchorOf(heading);
}

const std::vector<ManualSection>& manualSections()
{
    static const std::vector<ManualSection> sections = readManual();
    return sections;
}

std::vector<ManualSection> searchManual(const QString& words)
{
    const auto holdsAll = [wanted = words.split(' ', Qt::SkipEmptyParts)](const QString& text) {
        return std::ranges::all_of(wanted,
                                   [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    };
    std::vector<ManualSection> hits;
    std::ranges::copy_if(manualSections(), std::back_inserter(hits),
                         [&](const ManualSection& section) { return holdsAll(section.heading + section.text); });
    std::ranges::stable_partition(hits, holdsAll, &ManualSection::heading);
    return hits;
}

QString anchorOf(const QString& heading)
{
    return heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
}
} // namespace graft
